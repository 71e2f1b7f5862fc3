"""Result CSVs with values chosen by the test."""

from tests.support.media import write_text

UNITS = (4, 6, 7, 9, 10, 12, 43, 45)


def write_result(path, frames, units=UNITS):
    """Each frame is (time, intensities or None for no face), then optionally more columns."""
    names = [f"AU{unit:02d}_{suffix}" for suffix in "rc" for unit in units]
    lines = [
        ",".join(["frame", "face_id", "timestamp", "confidence", "success", "baseline", *names])
    ]
    numbers = {}
    for time, intensities, *more in frames:
        own = {"face_id": 0, "confidence": 0.9, "baseline": 1} | (more[0] if more else {})
        values = [(intensities or {}).get(unit, 0) for unit in units]
        cells = [own["baseline"], *values, *(int(value >= 1) for value in values)]
        found = intensities is not None
        start = (
            numbers.setdefault(time, len(numbers) + 1),
            own["face_id"],
            time,
            own["confidence"] * found,
            int(found),
        )
        lines.append(",".join(map(str, [*start, *(cells if found else [""] * len(cells))])))
    return write_text(path, "\n".join(lines) + "\n")


def steady(*stretches):
    """Return frames at 10 a second, from (count, intensities, ...) stretches."""
    frames = [rest for count, *rest in stretches for _ in range(count)]
    return [(n / 10, *rest) for n, rest in enumerate(frames)]
