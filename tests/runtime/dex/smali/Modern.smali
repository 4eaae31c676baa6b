# Instructions that are newer than Dalvik. The comments are as in Flow.smali.
.class public Lsample/Modern;
.super Ljava/lang/Object;

.method static handles()V
    .registers 3
    const-method-type v0, (I)V # =>
    const-method-handle v1, invoke-static@Lsample/Lines;->brief()V # => v0
    invoke-polymorphic {v1}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, ()Ljava/lang/Object; # => v0 v1
    move-result-object v2
    return-void # => v0 v1 v2
.end method
