# Builds a ternary tree whose nodes keep their children in arrays, and counts its nodes.
.class public Ldemo/Tree;
.super Ljava/lang/Object;
.source "Tree.java"

.field children:[Ldemo/Tree;

.method constructor <init>(I)V
    .registers 5
    .line 5
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    if-eqz p1, :done
    .line 6
    add-int/lit8 p1, p1, -1
    const/4 v1, 3
    new-array v0, v1, [Ldemo/Tree;
    iput-object v0, p0, Ldemo/Tree;->children:[Ldemo/Tree;
    :more
    .line 8
    add-int/lit8 v1, v1, -1
    new-instance v2, Ldemo/Tree;
    invoke-direct {v2, p1}, Ldemo/Tree;-><init>(I)V
    aput-object v2, v0, v1
    if-gtz v1, :more
    :done
    .line 9
    return-void
.end method

.method size()I
    .registers 5
    .line 12
    const/4 v0, 1
    iget-object v1, p0, Ldemo/Tree;->children:[Ldemo/Tree;
    if-eqz v1, :done
    array-length v2, v1
    :more
    .line 14
    add-int/lit8 v2, v2, -1
    aget-object v3, v1, v2
    invoke-virtual {v3}, Ldemo/Tree;->size()I
    move-result v3
    add-int/2addr v0, v3
    if-gtz v2, :more
    :done
    .line 15
    return v0
.end method

.method public static main()V
    .registers 3
    .line 19
    const/4 v1, 5
    new-instance v0, Ldemo/Tree;
    invoke-direct {v0, v1}, Ldemo/Tree;-><init>(I)V
    .line 20
    invoke-virtual {v0}, Ldemo/Tree;->size()I
    move-result v1
    const/16 v2, 364
    invoke-static {v1, v2}, Ldexvm/Runtime;->check(II)V
    .line 21
    invoke-static {v1}, Ldexvm/Runtime;->print(I)V
    return-void
.end method
