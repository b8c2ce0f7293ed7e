def sgemm(a, b, n):
    return {"c": a.astype("float64") @ b.astype("float64")}
