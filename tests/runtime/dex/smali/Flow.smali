# One method for each rule of the type flow. The comment "# => v0 v1" after each GC point lists the
# registers that hold references there; the methods stand in the order of their names.
.class public Lsample/Flow;
.super Ljava/lang/Object;

.field static ratio:F
.field static grid:[[F

.method public constructor <init>(Z)V
    .registers 3
    const/4 v0, 0
    if-eqz p1, :join # => v1
    move-object v0, p0
    :join # zero and `this` conflict before the constructor has run
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V # => v1
    return-void # => v1
.end method

.method static arguments(JLjava/lang/String;D[I)V
    .registers 7
    return-void # => v3 v6
.end method

.method static deadCode(Ljava/lang/Object;)V
    .registers 1
    return-void # => v0
    return-void # =>
.end method

.method static floats(Z)V
    .registers 8
    const/4 v0, 0
    const/4 v1, 0
    const/4 v2, 0
    const/4 v3, 0
    const/4 v4, 0
    neg-float v5, v0
    sput v1, Lsample/Flow;->ratio:F # =>
    invoke-static {v2}, Ljava/lang/Float;->isNaN(F)Z # =>
    sget-object v6, Lsample/Flow;->grid:[[F # =>
    aget-object v6, v6, v4 # => v6
    aput v3, v6, v4 # => v6
    if-eqz p0, :join # => v6
    move-object v0, v6
    move-object v1, v6
    move-object v2, v6
    move-object v3, v6
    move-object v4, v6
    :join # only the zero that was used as an int can still be null
    return-void # => v4 v6
.end method

.method static handlers(Ljava/lang/Object;)V
    .registers 3
    const/4 v0, 1
    move-object v1, p0
    :start
    const-string v0, "set after the throw" # => v1 v2
    :end
    .catchall {:start .. :end} :handler
    return-void # => v0 v1 v2
    :handler
    return-void # => v1 v2
.end method

.method static loop(I)V
    .registers 3
    const/4 v0, 0
    const-string v1, "overwritten by half of a long" # =>
    :again
    sparse-switch p0, :table # => v0
    return-void # => v0
    :case
    const-wide/16 v1, 7
    const-class v0, Lsample/Flow; # => v0
    goto :again # => v0
    :table
    .sparse-switch
        9 -> :case
    .end sparse-switch
.end method

.method static nulls()V
    .registers 3
    const/4 v0, 0
    const/16 v1, 0
    aget-object v2, v0, v1 # =>
    check-cast v1, Ljava/lang/String; # =>
    instance-of v1, v1, Ljava/lang/String; # => v1
    return-void # =>
.end method

.method static sites(Z)V
    .registers 4
    const/4 v0, 0
    const/4 v1, 0
    if-eqz p0, :join # =>
    new-instance v0, Ljava/lang/Object; # =>
    new-instance v1, Ljava/lang/Object; # => v0
    :join # zero conflicts with the first allocation site, but not with later ones
    invoke-static {}, Ljava/lang/Thread;->currentThread()Ljava/lang/Thread; # => v1
    move-result-object v2
    return-void # => v1 v2
.end method
