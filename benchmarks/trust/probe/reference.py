def triad(b, c, n, passes):
    return {"a": b + 3 * c}


def chain(b, c, n, passes):
    return {"a": 2 * b + (c - 2 * b) * 0.5 ** int(passes)}
