# Builds a list of the numbers from 1 to 100, reverses a copy of it, and checks both.
.class public Ldemo/List;
.super Ljava/lang/Object;
.source "List.java"

.field number:I
.field next:Ldemo/List;

.method constructor <init>(ILdemo/List;)V
    .registers 3
    .line 5
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, Ldemo/List;->number:I
    iput-object p2, p0, Ldemo/List;->next:Ldemo/List;
    return-void
.end method

.method static upTo(I)Ldemo/List;
    .registers 3
    .line 10
    const/4 v0, 0
    :more
    .line 11
    new-instance v1, Ldemo/List;
    invoke-direct {v1, p0, v0}, Ldemo/List;-><init>(ILdemo/List;)V
    move-object v0, v1
    .line 12
    add-int/lit8 p0, p0, -1
    if-gtz p0, :more
    .line 13
    return-object v0
.end method

.method reversed()Ldemo/List;
    .registers 4
    .line 17
    const/4 v0, 0
    :more
    .line 18
    new-instance v1, Ldemo/List;
    iget v2, p0, Ldemo/List;->number:I
    invoke-direct {v1, v2, v0}, Ldemo/List;-><init>(ILdemo/List;)V
    move-object v0, v1
    .line 19
    iget-object p0, p0, Ldemo/List;->next:Ldemo/List;
    if-nez p0, :more
    .line 20
    return-object v0
.end method

# The sum of each number times its place, counted from 1.
.method weightedSum()I
    .registers 4
    .line 24
    const/4 v0, 0
    const/4 v1, 0
    :more
    .line 25
    add-int/lit8 v1, v1, 1
    iget v2, p0, Ldemo/List;->number:I
    mul-int/2addr v2, v1
    add-int/2addr v0, v2
    .line 26
    iget-object p0, p0, Ldemo/List;->next:Ldemo/List;
    if-nez p0, :more
    .line 27
    return v0
.end method

.method public static main()V
    .registers 4
    .line 31
    const/16 v2, 100
    invoke-static {v2}, Ldemo/List;->upTo(I)Ldemo/List;
    move-result-object v0
    .line 32
    invoke-virtual {v0}, Ldemo/List;->reversed()Ldemo/List;
    move-result-object v1
    .line 33
    invoke-virtual {v0}, Ldemo/List;->weightedSum()I
    move-result v2
    const v3, 338350
    invoke-static {v2, v3}, Ldexvm/Runtime;->check(II)V
    .line 34
    invoke-virtual {v1}, Ldemo/List;->weightedSum()I
    move-result v2
    const v3, 171700
    invoke-static {v2, v3}, Ldexvm/Runtime;->check(II)V
    .line 35
    invoke-static {v2}, Ldexvm/Runtime;->print(I)V
    return-void
.end method
