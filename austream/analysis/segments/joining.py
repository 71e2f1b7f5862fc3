"""Joins a video's segments, in order, to the readings of one recording.

A segment counts from its seam on, for as long as it follows the people whom the recording wants.
Wherever it does not, the frames are tracked here, going on from the last one that counted. So a
segment that cannot seek, fails, or picks the wrong face costs time, and nothing else.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from austream.analysis.analyzer import Analyzer
from austream.analysis.pipeline import Pipeline
from austream.analysis.readings import Readings
from austream.analysis.segments.job import SegmentJob
from austream.analysis.segments.measuring import pieces_of
from austream.analysis.segments.pieces import Block, Closing, Opening, Piece, Seam
from austream.runtime.crew import Crew, Shift
from austream.sources.segments import Segment
from austream.sources.video import Entry, Position, Video
from austream.tracking.face import NO_FACE
from austream.tracking.identity.splicing import Splice


def joined_readings(
    video: Video, jobs: Sequence[SegmentJob], crew: Crew, pipeline: Pipeline, analyzer: Analyzer
) -> Generator[tuple[Readings, int]]:
    """Yield blocks of readings, each with the number of later frames that are done already."""
    shift = Shift(crew, jobs, partial(pieces_of, pipeline=pipeline), SegmentJob.pieces)
    with closing(shift), closing(_Join(video, analyzer)) as join:
        for index, job in enumerate(jobs):
            for readings in join.add(job.segment, shift.values(index)):
                waiting = (piece for piece in shift.waiting() if isinstance(piece, Block))
                yield readings, sum(len(block.events) for block in waiting)
            if join.position.timestamp < job.segment.span.end:  # The file has ended.
                break
        video.report(join.position, sorted(join.damaged_after))


class _Join:
    def __init__(self, video: Video, analyzer: Analyzer) -> None:
        self._path, self._span, self._analyzer = video.path, video.span, analyzer
        self._latest: Position | None = None  # of the frames that have counted
        self._seam: Seam | None = None
        # The latest key frame that is known to decode aright, and what to add to its numbers.
        self._entry: Entry | None = None
        self._offset = 0
        self._own: Video | None = None  # while frames are tracked here
        self.position, self.damaged_after = Position(), set[Position]()

    def add(self, segment: Segment, pieces: Iterator[Piece]) -> Iterator[Readings]:
        ending = yield from self._spliced(segment, pieces)
        ending = ending or (yield from self._tracked(segment))
        self._seam, self.position = ending.seam, self._renumbered(ending.position)
        if seam := ending.seam:
            self._latest = self._renumbered(Position(seam.number, seam.timestamp))
        self.damaged_after.update(map(self._renumbered, ending.damaged_after))

    def close(self) -> None:
        if self._own:
            self._own.close()
            self._own = None

    def _spliced(
        self, segment: Segment, pieces: Iterator[Piece]
    ) -> Generator[Readings, None, Closing | None]:
        opening = next(pieces, None)
        if not isinstance(opening, Opening):
            return None
        seam = opening.seam
        if segment.entry and not (seam and self._seam and seam.agrees(self._seam)):
            return None
        splice = Splice(self._analyzer.identities, opening.faces)
        if self._own and not splice.holds:
            return None
        self.close()
        self._entry = segment.entry
        self._offset = self._latest.number - seam.number if self._latest and seam else 0
        for piece in pieces if splice.holds else ():
            if isinstance(piece, Closing):
                return piece
            assert isinstance(piece, Block)
            bystanders = []
            for events in piece.events:
                if not splice.holds:
                    break
                bystanders.append(splice.play(events))
            if bystanders:
                yield self._counted(self._played(piece, bystanders, splice))
            if len(bystanders) < len(piece.events):
                break
        return None

    def _played(self, block: Block, bystanders: list[int], splice: Splice) -> Readings:
        readings = np.frombuffer(bytearray(block.readings), self._analyzer.reader.dtype)
        frames = readings["number"] - readings["number"][0]
        readings = readings[: frames.searchsorted(len(bystanders))]
        readings["bystanders"] = np.take(bystanders, frames[: len(readings)])
        readings["face_id"] = [splice.numbers.get(n, NO_FACE) for n in readings["face_id"].tolist()]
        return readings

    def _tracked(self, segment: Segment) -> Generator[Readings, None, Closing]:
        analyzer = self._analyzer
        if not self._own:
            start = self._latest.timestamp if self._latest else 0.0
            self._own = Video(self._path, self._span._replace(start=start), self._entry)
            last = next(self._own.until(self._span.end), None) if self._latest else None
            analyzer.take_over(last if start >= self._span.start else None)
        self._own.skip(min(self._span.start, segment.span.end))
        for _, readings in analyzer.read(self._own.until(segment.span.end)):
            yield self._counted(readings)
        return Closing.of(self._own)

    def _counted(self, readings: Readings) -> Readings:
        readings["number"] += self._offset
        self._latest = Position(int(readings["number"][-1]), float(readings["timestamp"][-1]))
        return readings

    def _renumbered(self, position: Position) -> Position:
        return position._replace(number=position.number + self._offset)
