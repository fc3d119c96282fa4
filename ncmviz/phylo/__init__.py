"""Networks, gene trees and what can be said of them without a model."""
