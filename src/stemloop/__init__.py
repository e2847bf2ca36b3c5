"""Find microRNA genes in hairpins or whole genomes."""

__version__ = "0.1.0"
