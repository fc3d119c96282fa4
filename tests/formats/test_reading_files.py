import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import OptionNeededError
from ncmviz.formats.gene_trees.inventory import scan_uploads, take_inventory
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of, read_gene_trees
from ncmviz.formats.limits import Limits
from ncmviz.formats.sources import Files
from ncmviz.formats.syntax.scanning import NoGeneTreesError
from tests.formats.test_reading_gene_trees import AB, AC, BC, table

IQ_TREE_RUN = {
    f"gene{locus}.fa{suffix}": text
    for locus in (10, 2)
    for suffix, text in {
        "": ">A\nACGT",
        ".treefile": AB,
        ".contree": AC,
        ".ufboot": f"{AB}\n{BC}\n{BC}\n{BC}\n",
        ".bionj": AC,
        ".log": f"Best tree: {AC} (unbalanced",
        ".iqtree": AC,
    }.items()
}


def encoded(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}


def uploaded(files, **options):
    return gene_trees_of(scan_uploads(encoded(files)), ReadOptions(**options))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in encoded(files).items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in encoded(files).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def posterior(trees, name="gen.{}"):
    lines = [f"tree {name.format(100 * n)} = [&R] {tree}" for n, tree in enumerate(trees)]
    return "\n".join(["#NEXUS", "begin trees;", *lines, "end;"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_and_gzip(tmp_path, encoding, pack):
    path = tmp_path / "trees (1).tre"
    path.write_bytes(pack("((A,B),Müller);\r\n\r\n((A,B),Müller);\r\n".encode(encoding)))
    assert table(path) == table(str(path)) == {"((A,B),Müller);": 2}


@pytest.mark.parametrize("content", ["(A,Müller);".encode("latin-1"), b"\x89PNG\r\n\0\0\0"])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match=r"a\.tre is not text in UTF-8"):
        uploaded({"a.tre": content, "b.tre": AB})


@pytest.mark.parametrize(
    "name", ["RAxML_bootstrap.adh", "adh.raxml.bootstraps", "adh.ufboot", "adh.boottrees"]
)
def test_a_bootstrap_sample_is_one_locus(name):
    files = {name: AB * 3 + AC}
    assert table(uploaded(files)) == {AB: 0.75, AC: 0.25}
    assert table(uploaded(files, locus_per="tree")) == {AB: 3, AC: 1}


@pytest.mark.parametrize(
    ("file", "tree"), [("adh.run1.t", "t{}"), ("adh.nex", "gen.{}"), ("adh.trees", "STATE_{}")]
)
def test_a_posterior_sample_is_one_locus_without_its_burn_in(file, tree):
    files = {file: posterior([BC, AB, AB, AB, AC] + [AB] * 3, tree)}
    assert table(uploaded(files)) == pytest.approx({AB: 5 / 6, AC: 1 / 6})
    assert "Left out 2 trees (burn-in, the first 25%" in uploaded(files).summary()
    assert table(uploaded(files, burn_in=0)) == {BC: 0.125, AB: 0.75, AC: 0.125}


def test_the_runs_of_one_analysis_are_one_locus():
    runs = {"a.run1.t": [BC, AB, AB, AB], "a.run2.t": [BC, AC, AC, AC], "b.run1.t": [BC] + [AB] * 3}
    genes = uploaded({name: posterior(trees) for name, trees in runs.items()})
    assert (table(genes), genes.by_locus.names) == ({AB: 1.5, AC: 0.5}, ["a", "b"])


def test_a_folder_a_zip_a_tar_and_uploads_all_use_one_kind_of_file(tmp_path):
    for name, content in encoded(IQ_TREE_RUN).items():
        (tmp_path / name).write_bytes(content)
    for genes in (
        read_gene_trees(tmp_path),
        read_gene_trees(sorted(tmp_path.iterdir())),
        uploaded(IQ_TREE_RUN),
        uploaded({"run.zip": zipped(IQ_TREE_RUN)}),
        uploaded({"run.tgz": tarred(IQ_TREE_RUN)}),
    ):
        assert table(genes) == {AB: 2}
        assert "Used 2 files of the kind *.treefile." in genes.summary()
        assert sum(part.count for part in genes.report.left_out) == len(IQ_TREE_RUN) - 2
    genes = read_gene_trees(tmp_path, kind="*.ufboot")
    assert table(genes) == {AB: 0.5, BC: 1.5}
    assert genes.by_locus.names == ["gene2.fa.ufboot", "gene10.fa.ufboot"]
    with pytest.raises(InputError, match=r"Did you mean '\*\.ufboot'"):
        read_gene_trees(tmp_path, kind="ufboot")


def test_raxml_by_products_are_passed_over():
    kinds = {"bestTree": AB, "parsimonyTree": AC, "result": AC, "info": "x (y,z));"}
    files = {f"out/RAxML_{kind}.g{n}.fasta": text for kind, text in kinds.items() for n in (1, 2)}
    files |= {"out/RAxML_result.g1.RUN.0": AC, "__MACOSX/out/._RAxML_bestTree.g1": b"\0\5\26"}
    assert table(uploaded({"out.zip": zipped(files)})) == {AB: 2}


@pytest.mark.parametrize(
    ("names", "loci"),
    [
        (["adh.tre", "cox.nwk", "its"], 3),
        (["chr.2L.tre", "chr.X.tre"], 2),
        (["tree.1", "tree.2"], 2),
        (["a/best.tre", "b/best.tre"], 2),
        (["a.tre", "a.nwk", "b.tre", "b.nwk"], 2),
        (["a.ml.tre", "a.nj.tre", "b.ml.tre", "b.nj.tre"], 2),
    ],
)
def test_no_locus_is_counted_twice_or_lost_among_unknown_names(names, loci):
    assert uploaded(dict.fromkeys(names, AB)).loci == loci


def test_several_files_of_many_trees_need_a_choice():
    files = {"one.tre": AB + AC, "two.tre": AB + AB}
    with pytest.raises(OptionNeededError, match="chromosomes or bootstrap sets"):
        uploaded(files)
    assert table(uploaded(files, locus_per="tree")) == {AB: 3, AC: 1}
    assert table(uploaded(files, locus_per="file")) == {AB: 1.5, AC: 0.5}


def test_a_broken_tree_names_its_file_and_an_empty_file_is_listed():
    with pytest.raises(InputError, match=r"^b\.tre, tree 2, line 2, column 9"):
        uploaded({"a.tre": AB, "b.tre": f"{AB}\n((A,C),B;"})
    assert "(no gene trees): b.tre" in uploaded({"a.tre": AB, "b.tre": ""}).summary()
    with pytest.raises(NoGeneTreesError, match="No file holds gene trees"):
        uploaded({"a.fa": ">A", "b.txt": "notes"})


def test_a_map_beside_the_trees_is_used_unless_one_is_given():
    files = {"genes.tre": AB, "species.map": "X:A,B"}
    assert uploaded(files).species == ("C", "X")
    assert "Used species.map as the taxon map." in uploaded(files).summary()
    assert uploaded(files, taxon_map={}).species == ("A", "B", "C")


@pytest.mark.parametrize(
    "text",
    [
        AB,
        f"Title\n\nadh 1\t{AB}",
        f"adh = [&R] {AB}",
        "(\n(A,B),C);",
        f"ms 3 1 -T\n1 2\n\n//\n[9]{AB}",
    ],
)
def test_files_of_any_name_are_told_by_their_content(text):
    notes = "Job 7 (of 9)\n" * 9 + "rates (a,b)), then ((A,B"
    genes = uploaded({"adh.txt": text, "slurm-7.out": notes, "heatmap.csv": "x,y\n1,2"})
    assert table(genes) == {AB: 1}
    assert "(no gene trees): slurm-7.out, heatmap.csv" in genes.summary()


def test_uploads_never_touch_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.tre").write_text(AC)
    (tmp_path / "secret.map").write_text("X:A,B")
    with pytest.raises(NoGeneTreesError):
        scan_uploads("secret.tre")
    with pytest.raises(InputError, match="names no leaf"):
        uploaded({"a.tre": AB}, taxon_map="secret.map")
    assert table(uploaded({"secret.tre": zipped({f"{tmp_path}/escaped.tre": AB})})) == {AB: 1}
    assert {path.name for path in tmp_path.iterdir()} == {"secret.tre", "secret.map"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(AB.encode() * 99)[:-12], "cannot be unpacked"),
        (zipped({"a.tre": AB})[:-30], "cannot be unpacked"),
        (zipped({"a.tre": AB}, zipfile.ZIP_BZIP2), "only ordinary zip"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"")))), "nest at most 3"),
    ],
    ids=["cut gzip", "cut zip", "bzip2", "nested"],
)
def test_bad_archives(content, message):
    with pytest.raises(InputError, match=message):
        uploaded({"upload": content})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b" " * 10**6) * 500, "at most 1 MB"),
        (zipped({f"{n}.tre": " " * 400_000 for n in range(3)}), "at most 1 MB"),
        (AB.encode() * 101, "At most 100 trees"),
        ((AB + AC + BC).encode(), "at most 8 leaves"),
    ],
    ids=["gzip", "zip", "trees", "leaves"],
)
def test_input_past_a_limit_is_refused(content, message):
    files = Files(Limits(megabytes=1, trees=100, leaves=8))
    with pytest.raises(InputError, match=message):
        files.add_stream("upload", io.BytesIO(content))
        gene_trees_of(take_inventory(files), ReadOptions())


@pytest.mark.parametrize("kind", ["best.tre", "b*"])
def test_a_kind_may_be_a_name_or_a_pattern(kind):
    uploads = {"run/best.tre": b"((A,B),C);", "run/start.tre": b"((A,C),B);"}
    genes = gene_trees_of(scan_uploads(uploads), ReadOptions(kind=kind))
    assert genes.topologies == ((("A", "B"), "C"),)
    assert "run/start.tre" in genes.summary()


@pytest.mark.parametrize("version", [1, 2])
def test_a_workspace_is_not_taken_for_loose_trees(version):
    path = Path(__file__).parents[1] / "data" / f"workspace_v{version}.json"
    with pytest.raises(InputError, match="is a workspace"):
        read_gene_trees(path)
    with pytest.raises(InputError, match="is JSON"):
        read_gene_trees(path.read_text().replace('"format"', '"other"'))


def test_the_flag_for_a_map_leads_to_its_keyword():
    with pytest.raises(InputError, match="taxon_map="):
        read_gene_trees("((A,B),C);", map="auto")
