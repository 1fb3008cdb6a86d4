//! GoRules graphs, imported.
