def triad(b, c):
    return {"a": b + 3 * c}
