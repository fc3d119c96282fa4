from .heterotachy import heterotachy_plot as heterotachy_plot
from .heterotachy_patterns import site_pattern_plot as site_pattern_plot
from .heterotachy_trees import partition_svg as partition_svg
from .landscape import landscape_plot as landscape_plot
from .layout import lay_out as lay_out
from .network_svg import draw_network as draw_network
from .prior import draw_prior as draw_prior
from .tree_svg import draw_tree as draw_tree
