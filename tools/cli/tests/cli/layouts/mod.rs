//! Workbooks in other tools' layouts, and cross tables.
