//! Named time zones, and the rest of FEEL's times.
