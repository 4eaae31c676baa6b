# Prints results that Java defines, then checks one that is wrong.
.class public Ltest/Arithmetic;
.super Ljava/lang/Object;
.source "Arithmetic.java"

.method static printAll(IIIIII)V
    .registers 6
    invoke-static {p0}, Ldexvm/Runtime;->print(I)V
    invoke-static {p1}, Ldexvm/Runtime;->print(I)V
    invoke-static {p2}, Ldexvm/Runtime;->print(I)V
    invoke-static {p3}, Ldexvm/Runtime;->print(I)V
    invoke-static {p4}, Ldexvm/Runtime;->print(I)V
    invoke-static {p5}, Ldexvm/Runtime;->print(I)V
    return-void
.end method

.method public static main()V
    .registers 20
    const/high16 v6, -0x80000000
    const/4 v7, -1
    const/16 v8, -7
    div-int v0, v6, v7
    rem-int/lit8 v1, v8, 4
    rsub-int v2, v8, 1000
    ushr-int/lit8 v3, v7, 60
    move/from16 v19, v8
    shr-int/lit8 v4, v19, 1
    move v5, v6
    add-int/2addr v5, v7
    invoke-static/range {v0 .. v5}, Ltest/Arithmetic;->printAll(IIIIII)V
    goto/16 :check
    return-void
    :check
    .line 7
    invoke-static {v7, v8}, Ldexvm/Runtime;->check(II)V
    return-void
.end method
