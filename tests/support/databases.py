"""Miniature copies of the four databases, in their real layouts and with their known quirks."""

import numpy as np

from tests.support.media import write_photo, write_text, write_video
from tests.support.renders import PEOPLE, grades, scaled, scene, still

POSES = ("smile", "surprise", "wince", "AU12", "AU04")
DISFA_SUBJECTS = ("SN001", "SN002", "SN003", "SN004", "SN006", "SN011")
DISFA_UNITS = (1, 2, 4, 5, 6, 9, 12, 15, 17, 20, 25, 26)
# Long enough at rest for a baseline to settle.
SEQUENCE = ["rest"] * 12 + [pose for pose in POSES for _ in range(2)]


def numbers(*values):
    return "".join(f"   {value:.7e}" for value in values) + "\n"


def make_ckplus(root):
    images = root / "cohn-kanade-images" / "cohn-kanade-images"
    for n, person in enumerate(PEOPLE):
        for take, pose in enumerate(POSES, 1):
            subject = f"S{50 + n:03d}"
            folder, name = f"{subject}/{take:03d}", f"{subject}_{take:03d}"
            for frame, title in enumerate(("rest", "rest", pose), 1):
                picture = still(title, person)
                write_photo(
                    images / folder / f"{name}_{frame:08d}.png",
                    picture[..., 1:2] if n % 2 else picture,
                )
            # Some rows have no intensity, and some codes are outside our set.
            lines = [
                numbers(unit, 0 if unit == 25 else grade) for unit, grade in grades(pose).items()
            ]
            write_text(
                root / "FACS" / folder / f"{name}_00000003_facs.txt",
                "".join(lines) + numbers(38, 0) + "\n",
            )
            write_text(root / "Emotion" / folder / f"{name}_00000003_emotion.txt", numbers(5))
            write_text(images / folder / ".DS_Store", "litter")
    write_text(root / "__MACOSX/FACS/S050/001/._S050_001_00000003_facs.txt", "litter")
    return root


def make_mcmaster(root):
    for n, person in enumerate(PEOPLE):
        subject = f"{42 + n:03d}-ll{42 + n:03d}"
        sequence = f"ll{42 + n:03d}t1{'aeunaff' if n else 'aaaff'}"
        for frame, title in enumerate(SEQUENCE, 1):
            name = f"{subject}/{sequence}/{sequence}{frame:03d}"
            black = n == 0 and frame <= 2
            write_photo(root / "Images/Images" / f"{name}.png", still(title, person) * (not black))
            lines = [numbers(unit, grade, 0, 0) for unit, grade in grades(title).items()]
            write_text(root / "Frame_Labels/FACS" / f"{name}_facs.txt", "".join(lines))
            write_text(root / "Frame_Labels/PSPI" / f"{name}_facs.txt", numbers(7))
    write_text(root / "Images/Images/.DS_Store", "litter")
    return root


def make_disfa(root):
    for n, (subject, person) in enumerate(zip(DISFA_SUBJECTS, PEOPLE, strict=True)):
        frames = [still(title, person) for title in SEQUENCE]
        video = (
            f"Video_RightCamera/RightVideo{subject}_Comp.avi"
            if n == 1
            else f"Videos_LeftCamera/LeftVideo{subject}_comp.avi"
        )
        write_video(root / video, frames[:-1] if n == 0 else frames, rate=20, codec="mpeg4")
        for unit in DISFA_UNITS:
            lines = [
                f"{frame},{grades(title).get(unit, 0)}\n" for frame, title in enumerate(SEQUENCE, 1)
            ]
            write_text(root / f"ActionUnit_Labels/{subject}/{subject}_au{unit}.txt", "".join(lines))
    return root


def make_mmi(root):
    sessions = root / "mmi-facial-expression-database_download_2020-01-01_10_00_00/Sessions"
    for n, person in enumerate(PEOPLE):
        for take, pose in enumerate(POSES[:3], 1):
            frames = [still(title, person) for title in ["rest"] * 10 + [pose] * 10 + ["rest"] * 10]
            if n == 0:
                frames = [np.rot90(frame) for frame in frames]
            if n == 1:  # The mirror shows the face larger, so that size alone would mislead.
                mirror = scaled(still("turned far", person), 1.2)
                frames = [scene((mirror, 0, 0), (frame, 420, 30)) for frame in frames]
            folder, clip = sessions / str(1800 + 7 * n + take), f"S{30 + n:03d}-{take:03d}"
            write_video(folder / f"{clip}.avi", frames, rate=25, codec="mpeg4")
            write_text(
                folder / "session.xml", f'<session><track view="{2 if n == 1 else 0}"/></session>'
            )
            listed = "".join(f'<ActionUnit Number="{unit}"/>' for unit in [*grades(pose), "30L"])
            write_text(
                folder / f"{clip}.xml", f'<root><Metatag Name="Emotion" Value="4"/>{listed}</root>'
            )
            if n % 2:
                markers = marker_tags((0, 1), (1, 11), (2, 12), (3, 20), (0, 21))
                phased = "".join(
                    f'<ActionUnit Number="{unit}">{markers}</ActionUnit>' for unit in grades(pose)
                )
                write_text(folder / f"{clip}-oao_aucs.xml", f"<root>{phased}</root>")
    return root


def marker_tags(*markers):
    return "".join(f'<Marker Type="{phase}" Frame="{frame}"/>' for phase, frame in markers)


def make_labels(root):
    units = (1, 2, 4, 6, 12, 25)
    lines = ["file,subject,neutral," + ",".join(f"AU{unit:02d}" for unit in units)]
    for person in PEOPLE:
        for title in ("rest", *POSES):
            write_photo(root / f"{person}/{title}.png", still(title, person))
            cells = ",".join(str(grades(title).get(unit, 0)) for unit in units)
            lines.append(f"{person}/{title}.png,{person},{person}/rest.png,{cells}")
    return write_text(root / "codes.csv", "\n".join(lines) + "\n")


MAKERS = {
    "ckplus": make_ckplus,
    "mmi": make_mmi,
    "mcmaster": make_mcmaster,
    "disfa": make_disfa,
    "labels": make_labels,
}
