def reference(a, x, n):
    return {"y": a.astype("float64") @ x}


def matvec(y, a, x, n):
    (a * x).sum(axis=1, out=y)
