# Prints 1 and waits for input, two calls deep, so that there is something to dump.
.class public Ldemo/Wait;
.super Ljava/lang/Object;
.source "Wait.java"

.method static forInput()V
    .registers 1
    .line 4
    const/4 v0, 1
    invoke-static {v0}, Ldexvm/Runtime;->print(I)V
    .line 5
    invoke-static {}, Ldexvm/Runtime;->await()V
    .line 6
    return-void
.end method

.method public static main()V
    .registers 0
    .line 9
    nop
    .line 10
    invoke-static {}, Ldemo/Wait;->forInput()V
    .line 11
    return-void
.end method
