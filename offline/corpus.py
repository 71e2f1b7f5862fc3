"""All the labelled data that one command was given, from folders to features."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from austream.spreadsheets import write_sheet
from austream.text import counted, path_cell, say
from offline.commands.data import DataOptions
from offline.databases import ckplus, disfa, labels_csv, mcmaster, mmi
from offline.extraction import Extracted, FeatureCache
from offline.fitting import Plan
from offline.learning.regression import GAMMAS
from offline.samples import Database
from offline.synthetic.database import rendered_database
from offline.synthetic.recipe import read_recipe

_READERS: Final = {
    "ckplus": ckplus.read,
    "mmi": mmi.read,
    "mcmaster": mcmaster.read,
    "disfa": disfa.read,
}


class Corpus:
    def __init__(self, options: DataOptions, model: Path | None = None) -> None:
        self._options = options
        self.real = [_READERS[key](folder) for key, folder in options.folders.items()]
        if options.labels:
            self.real.append(labels_csv.read(options.labels))
        self.recipe = read_recipe(options.recipe) if options.recipe else None
        self.renders: list[Database] = []
        if self.recipe and options.assets:
            renders = rendered_database(self.recipe, options.assets)
            # A render of someone who is also in the real data would carry them across folds.
            real = {subject for database in self.real for subject in database.subjects}
            self.renders = [
                replace(
                    renders, recordings=[r for r in renders.recordings if r.subject not in real]
                )
            ]
        self.cache = FeatureCache(options.cache, model)

    def plan(self) -> Plan:
        options, recipe = self._options, self.recipe
        # Cross-validation on renders alone would fit the renderer, so the recipe fixes gamma.
        fixed = options.gamma or (recipe.gamma if recipe and not self.real else None)
        return Plan(
            groups=options.parsed_groups(),
            gammas=(fixed,) if fixed else GAMMAS,
            unjudged_gamma=recipe.gamma if recipe else Plan.unjudged_gamma,
            seed=options.seed,
        )

    def extract(self) -> list[tuple[Database, list[Extracted]]]:
        """Return every database with its features, and tell of the frames that have no face."""
        databases, quiet = self.real + self.renders, self._options.quiet
        for database in self.real:
            for note in database.notes:
                say(f"{database.title}: {note}")
        if not quiet:
            say(
                f"Features are cached in {self.cache.folder}. They describe faces: guard it as you "
                "do the data."
            )
        recordings = [recording for database in databases for recording in database.recordings]
        entries = iter(self.cache.extract(recordings, self._options.jobs, quiet))
        extracted = [
            (database, [next(entries) for _ in database.recordings]) for database in databases
        ]
        faceless = [
            (path_cell(entry.recording.footage.file_of(frame)), frame)
            for _, own in extracted[: len(self.real)]
            for entry in own
            for frame in entry.recording.frames[~entry.found].tolist()
        ]
        if faceless:
            listing = self.cache.folder / "frames_without_face.csv"
            write_sheet(listing, ("file", "frame"), faceless)
            say(
                f"No face was found in {counted(len(faceless), 'labelled frame')}; "
                f"{listing} lists them."
            )
        return extracted
