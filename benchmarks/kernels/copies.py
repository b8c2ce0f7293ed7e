"""A device-to-device copy of a kernel's input, as a variant of that kernel, and its references."""


def copy(**arrays):
    target, source = arrays.values()
    target.data.copy_from_device_async(source.data, source.nbytes)


def copied_vector(b):
    return {"a": b}


def copied_image(image):
    return {"out": image}


def copied_grid(grid):
    return {"out": grid}
