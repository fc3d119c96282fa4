from . import figures as figures
from .coalescent.scores import log_likelihood as log_likelihood
from .coalescent.scores import mdc_cost as mdc_cost
from .errors import InputError as InputError
from .formats.gene_trees import read_gene_trees as read_gene_trees
from .formats.networks import read_network as read_network
from .phylo.gene_trees import GeneTrees as GeneTrees
from .phylo.network import Network as Network
