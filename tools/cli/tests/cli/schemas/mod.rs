//! Schemas as Pydantic and zod write them.
