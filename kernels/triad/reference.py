def triad(b, c, n):
    a = 3 * c
    a += b
    return {"a": a}
