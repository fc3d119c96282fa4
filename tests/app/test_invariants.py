"""A user who does things at random, and what must hold after each of them."""

import math
import random
import re

import pytest

import ncmviz
from ncmviz.formats.workspace.file import parse_workspace, workspace_bytes
from ncmviz.phylo import moves
from ncmviz.state.scene import DataSet
from ncmviz.state.workspace import WorkspaceLoader
from ncmviz.ties import tie_margin
from tests.app.headless import Screen, markup_of, on_loop, winners

ROW = re.compile(
    r'<tr[^>]*><td>.*?<b title="([^"]*)".*?data-action="load" data-value="([^"]*)"'
    r".*?</td><td>([^<]*)</td><td>([^<]*)</td><td>([^<]*)</td>",
    re.DOTALL,
)
CARD = re.compile(
    r'ncm-score-value">([^<]*)<.*?</span>;? ([\d,]+) of ([\d,]+)(?: beat it)?<', re.DOTALL
)
QUICK_VIEWS = ("compare", "compare", "winners", "data", "gene_trees")


class RandomChanges:
    def __init__(self, screen, seed):
        self.screen, self.state, self.rng = screen, screen.state, random.Random(seed)

    def step(self):
        acts = [self.edit, self.edit, self.rename, self.set_tau, self.set_limit, self.pin]
        acts += [self.unpin, self.species, self.length, self.load, self.view, self.choose]
        acts += [self.set_mean, self.rank_by, self.search_by_ml]
        self.rng.choice([*acts, self.state.undo, self.state.undo, self.state.redo])()

    @property
    def network(self):
        return self.state.scene.network

    def near(self):
        return self.rng.choice(moves.neighbours(self.network, max_reticulations=2))

    def edit(self):
        self.state.update(network=self.near())

    def rename(self):
        unused = sorted(set("ABCDXYZ") - set(self.network.species))
        self.state.rename(self.rng.choice(self.network.species), self.rng.choice(unused))

    def set_tau(self):
        self.state.update(tau=self.rng.choice([0.1, 0.5, 2.0, math.inf]))

    def set_mean(self):
        self.state.update(prior_mean=self.rng.choice([0.5, 1.0, 4.0]))

    def rank_by(self):
        self.state.set_option("compare.rank_by", self.rng.choice(["ncm", "mdc", "ml"]))

    def search_by_ml(self):
        if is_scored(self.state.scene):
            self.state.ranker.find_best("ml")

    def set_limit(self):
        self.state.update(reticulations=self.rng.randrange(2))

    def pin(self):
        if len(self.state.scene.pins) < 3:
            self.state.pin([self.near()])

    def unpin(self):
        self.state.update(pins=self.state.scene.pins[1:])

    def species(self):
        network, rng = self.network, self.rng
        if len(network.species) > 3:
            self.state.update(network=moves.remove_species(network, rng.choice(network.species)))
        else:
            name = rng.choice(sorted(set("ABCDX") - set(network.species)))
            target = rng.choice(network.edges)
            self.state.update(network=moves.add_species(network, name, target=target))

    def length(self):
        edge, length = self.rng.choice(self.network.edges), self.rng.randrange(1, 9) / 4
        self.state.update(network=moves.set_parameters(self.network, edge, length=length))

    def load(self):
        genes = ncmviz.simulate(ncmviz.scenario("I"), loci=20, seed=self.rng.randrange(1000))
        self.state.load(
            DataSet(genes, "Simulated", truth=ncmviz.scenario("I")),
            ncmviz.read_network("((A,B),(C,D));"),
        )

    def view(self):
        self.state.update(view=self.rng.choice(QUICK_VIEWS))

    def choose(self):
        if is_scored(self.state.scene):
            tree = self.rng.choice(self.state.scene.genes.topologies)
            self.state.update(gene_tree=tree, second=self.near())


def is_scored(scene):
    return len(set(scene.network.species) & set(scene.data.genes.species)) >= 2


def shows(text, value):
    """Whether a number on screen is a value, rounded."""
    half_a_digit = 0.5 * 10 ** -len(text.partition(".")[2])
    return abs(float(text.replace("−", "-").replace(",", "")) - value) <= half_a_digit + 1e-9


def check_numbers(screen):
    scene = screen.state.scene
    if not is_scored(scene):
        assert "fewer than two" in screen.text("scores")
        assert not re.search(r'ncm-score-value">[^–]', markup_of(screen.part("scores")))
        return
    species, prior = scene.network.species, {"tau": scene.tau, "prior_mean": scene.prior_mean}
    genes = scene.data.genes.keep(set(species) & set(scene.data.genes.species))
    table = ncmviz.landscape(genes, reticulations=scene.reticulations, species=species, **prior)

    def scores(network):
        return ncmviz.log_likelihood(network, genes, **prior), ncmviz.mdc_cost(network, genes)

    def rank(losses, loss):
        return 1 + int((losses < loss - tie_margin(loss)).sum())

    likelihood, cost = scores(scene.network)
    outside = not scene.is_candidate  # Then the card counts those that beat it.
    ncm, mdc = CARD.findall(markup_of(screen.part("scores")))
    assert shows(ncm[0], likelihood) and shows(
        ncm[1], rank(-table.log_likelihoods, -likelihood) - outside
    )
    assert shows(mdc[0], cost) and shows(mdc[1], rank(table.mdc_costs, cost) - outside)
    assert shows(ncm[2], len(table)) and shows(mdc[2], len(table))
    for record in screen.state.ranker.searches.about(scene):
        assert record.criterion == "ml" and not record.proved
    best = {"ncm": table.log_likelihoods.max(), "mdc": table.mdc_costs.min()}
    if scene.view == "winners":
        ncm, mdc, ml = winners(screen)
        assert (scores(ncm)[0], scores(mdc)[1]) == pytest.approx(tuple(best.values()))
        fits = [ncmviz.fit(network, genes).log_likelihood for network in (ncm, mdc, ml)]
        assert fits[2] >= max(fits) - 0.005 and scene.admits(ml)
    if scene.view == "compare":
        rows = ROW.findall(markup_of(screen.part("leaders")).partition("<tbody>")[2])
        name, ranked, listed = scene.option("compare.rank_by"), [], []
        for label, text, *shown in rows:
            listed.append(network := ncmviz.read_network(text))
            expected = (*scores(network), ncmviz.fit(network, genes).log_likelihood)
            assert network.species == species and all(map(shows, shown, expected, strict=True))
            if label.isdigit():
                ranked.append((int(label), expected))
        assert len(ranked) == min(10, len(table))
        assert set(listed) >= {*dict(scene.comparable_pins).values(), scene.truth} - {None}
        for place, (likelihood, cost, fitted) in ranked:
            assert (
                place
                == {
                    "ncm": rank(-table.log_likelihoods, -likelihood),
                    "mdc": rank(table.mdc_costs, cost),
                    "ml": 1 + sum(other[2] > fitted + 0.005 for _, other in ranked),
                }[name]
            )


def check_undo(state):
    if state.can_undo:
        before = state.scene
        state.undo()
        state.redo()
        assert not state.scene.changes_from(before)


async def check_saving(screen, other):
    saved = workspace_bytes(screen.explorer.workspace)
    WorkspaceLoader(other.state).prepare(parse_workspace(saved.decode()))()
    await other.settle()
    assert workspace_bytes(other.explorer.workspace) == saved
    assert not other.state.scene.changes_from(screen.state.scene) - {"data", "genes", "edge"}
    cards = [CARD.findall(markup_of(one.part("scores"))) for one in (screen, other)]
    assert cards[0] == cards[1]
    if is_scored(screen.state.scene):
        shown = {"compare": ["leaders"], "winners": ["winners"]}.get(screen.state.scene.view, [])
        for part in ("data-label", "navigation", "sentence", *shown):
            assert other.text(part) == screen.text(part)


async def wander(seed, steps):
    screen, other = await Screen().open(), await Screen().open()
    user = RandomChanges(screen, seed)
    for _ in range(steps // 3):
        # Changes come in bursts, so that they overtake the work that they start.
        for _ in range(3):
            user.step()
            if user.rng.random() < 0.3:
                await screen.settle()
        check_undo(screen.state)
        await screen.settle()
        check_numbers(screen)
        if user.rng.random() < 0.3:
            await check_saving(screen, other)
    screen.explorer.close()
    other.explorer.close()


@pytest.mark.slow
@on_loop
async def test_the_invariants_hold_for_a_short_while():
    await wander(0, 45)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 5))
@on_loop
async def test_the_invariants_hold_over_thousands_of_steps(seed):
    await wander(seed, 600)
