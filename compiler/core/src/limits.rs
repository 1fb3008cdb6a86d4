//! Every limit on size and nesting. `docs/formats.md` states them to users.

/// Bytes in one file, or in one JSON value.
pub const BYTES: usize = 64 << 20;
/// Levels of nesting in YAML, JSON, a schema or an expression.
pub const DEPTH: usize = 64;
/// Items in one YAML list or map, and so rules in one table.
pub const ITEMS: usize = 100_000;
/// Values that YAML aliases may add to one file.
pub const ALIASED_VALUES: usize = 2_000_000;
/// Inputs, and separately outputs, of one table.
pub const COLUMNS: usize = 256;
/// Nodes in one workflow.
pub const NODES: usize = 1_000;
/// Constants and functions in one library, and values of one dated constant.
pub const DEFINITIONS: usize = 10_000;
/// Operators, names and values that the functions in one expression may expand to, and those in one policy.
pub const EXPANDED: usize = 10_000;
pub const EXPANDED_IN_A_POLICY: usize = 2_000_000;
/// Levels of nesting in an expression, with its functions expanded.
pub const EXPANDED_DEPTH: usize = 2 * DEPTH;
/// Libraries that one table or workflow uses, with those that they use.
pub const LIBRARIES: usize = 256;
/// Subschemas in one schema, counting a `$ref` as what it points at.
pub const SUBSCHEMAS: usize = 20_000;
/// Bytes in a computed string, and values in a computed list or context.
pub const COMPUTED: usize = 1 << 22;
/// Faults listed in one rejection.
pub const FAULTS: usize = 100;
/// Steps in one evaluation: a table on its own, or one pass over a workflow.
pub const STEPS: u64 = 50_000_000;
/// Bytes that tables write in one record. Facts, answers, decisions and the snapshot are not counted.
pub const RECORD: usize = 16 << 20;
/// Steps that the patterns with look-arounds may take on one value, and further steps for each byte of its strings.
pub const PATTERN_STEPS: u64 = 10_000_000;
pub const PATTERN_STEPS_FOR_A_BYTE: u64 = 48;
/// Properties that the objects in one value may leave out, beyond so many for each that an object gives.
/// One with a default counts for all the values in it.
pub const ABSENT: usize = 1_000_000;
pub const ABSENT_FOR_A_GIVEN: usize = 4;
/// Characters of one key in the pointer of a fault.
pub const POINTER_KEY: usize = 256;
/// Turns of a loop that is inside others, in language 1.
pub const TURNS: usize = 10_000_000;
