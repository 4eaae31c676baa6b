# Methods of several lengths, for positions and sizes.
.class public abstract Lsample/Lines;
.super Ljava/lang/Object;
.source "Lines.java"

.method public static brief()V
    .registers 0
    .line 5
    return-void
.end method

.method public static twoLinesAtOnePc(I)I
    .registers 2
    .param p0, "count"
    .line 10
    .line 11
    const v0, 0x12345678
    .local v0, "mask":I
    .line 400
    and-int/2addr v0, p0
    .source "Inlined.kt"
    .line 12
    return v0
.end method

.method public static endsInTable(I)V
    .registers 1
    .line 20
    packed-switch p0, :table
    :case
    .line 21
    return-void
    :table
    .packed-switch 0
        :case
    .end packed-switch
.end method

.method public static grüße(J[Ljava/lang/String;)V
    .registers 3
    .line 30
    :start
    invoke-static {}, Lsample/Lines;->brief()V
    :end
    .catch Ljava/lang/Error; {:start .. :end} :done
    .catchall {:start .. :end} :done
    :done
    .line 31
    return-void
.end method

.method public abstract withoutCode()V
.end method
