"""The files of a `predict` or `scan` run."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, TypeVar

import numpy as np

from stemloop.evidence.sources import EvidenceSources
from stemloop.formats.annotations import Gff3, bed_line, fasta_entries
from stemloop.formats.stored import STORED_KNOWN, STORED_LENGTHS, STORED_RESULTS, stored_library, to_values
from stemloop.formats.tables import LOCUS_COLUMNS, PREDICTION_COLUMNS, ResultTable, as_text, tsv_writer
from stemloop.report.digest import Digest
from stemloop.results import Locus, Result, prediction_of
from stemloop.rna.words import keys_of
from stemloop.runs.folder import OutputFolder

RUN_FORMAT = 1
FASTA_FILES = ("hairpin.fa", "mature.fa", "star.fa")
AnyResult = TypeVar("AnyResult", bound=Result)


def result_files(command: str) -> list[str]:
    tables = ["loci.tsv", "loci.gff3", "loci.bed"] if command == "scan" else ["predictions.tsv", "predictions.gff3"]
    return [*tables, *FASTA_FILES]


def file_names(command: str, with_reads: bool) -> list[str]:
    return [*result_files(command), "report.html", *(["counts.tsv"] if with_reads else [])]


def write_results(
    command: str, results: Iterable[Result], files: Mapping[str, IO[str]], lengths: Mapping[str, int]
) -> Digest:
    """Stream the results into the `result_files`."""
    table_name, gff_name, *_ = result_files(command)
    table = ResultTable(files[table_name], LOCUS_COLUMNS if command == "scan" else PREDICTION_COLUMNS)
    gff, digest = Gff3(files[gff_name], lengths), Digest()
    for result in results:
        table.write(result)
        gff.write(result)
        for name, entry in zip(FASTA_FILES, fasta_entries(result), strict=True):
            files[name].write(entry)
        if isinstance(result, Locus):
            files["loci.bed"].write(bed_line(result))
        digest.add(result)
    return digest


def keeping(results: Iterable[AnyResult], folder: OutputFolder) -> Iterator[AnyResult]:
    """Pass results through, and keep them as they are before any evidence, for `annotate`."""
    handle = folder.create(STORED_RESULTS)

    def keep(result: AnyResult) -> AnyResult:
        handle.write(json.dumps(to_values(result), separators=(",", ":")) + "\n")
        return result

    return map(keep, results)


def write_run(
    folder: OutputFolder,
    run: dict[str, Any],
    results: Iterable[Result],
    sources: EvidenceSources,
    lengths: Mapping[str, int],
) -> Digest:
    """`run` describes the run for run.json. Its "stages" may fill up while the results are drawn."""
    from stemloop.report.page import render_report

    matures: dict[str, list[str]] = {}

    def noting(result: Result) -> Result:
        if sources.libraries and (mature := prediction_of(result).mature_seq):
            matures.setdefault(mature, []).append(result.id)
        return result

    files = {name: folder.create(name) for name in result_files(run["command"])}
    digest = write_results(run["command"], map(noting, results), files, lengths)
    if sources.libraries:
        _write_counts(folder.create("counts.tsv"), matures, sources)
    for index, library in enumerate(sources.libraries):
        np.savez(folder.create(stored_library(index), "wb"), keys=library.keys, counts=library.counts)
    json.dump(lengths, folder.create(STORED_LENGTHS))
    if sources.known:
        folder.add(STORED_KNOWN, sources.known.fasta())
    run = run | {
        "format": RUN_FORMAT,
        "known": sources.known and sources.known.source,
        "libraries": [
            {
                "name": lib.name,
                "path": lib.path,
                "total_reads": lib.total,
                "reads_16_to_30_nt": int(lib.counts.sum()),
                "counted_by": lib.counted_by,
            }
            for lib in sources.libraries
        ],
        "counts": dict(digest.counts),
    }
    folder.add("report.html", render_report(digest, run))
    folder.publish(run)
    return digest


def _write_counts(handle: IO[str], matures: dict[str, list[str]], sources: EvidenceSources) -> None:
    """Reads identical to each distinct mature, so that no read is counted in two rows."""
    keys, columns = keys_of(list(matures)), []
    for library in sources.libraries:
        rows = np.searchsorted(library.keys, keys).clip(max=len(library.keys) - 1)
        columns.append(np.where(library.keys[rows] == keys, library.counts[rows], 0).tolist())
    writer = tsv_writer(handle)
    writer.writerow(["mature_seq", "loci", *(as_text(library.name) for library in sources.libraries)])
    for (mature, loci), *counts in zip(matures.items(), *columns, strict=True):
        writer.writerow([mature, as_text(",".join(loci)), *counts])
