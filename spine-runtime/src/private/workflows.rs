//! What the generated module of a workflow calls.

pub use crate::workflow::pass::{Pass, Stop, Values, answered};
pub use crate::workflow::plan::{Compiled, Plan};
pub use crate::workflow::replay::resume_compiled as resume;
pub use crate::workflow::run::start;
pub use crate::workflow::trace::{Trace, text_length};
pub use crate::workflow::{Determination, Graph, Resumed, Step};
pub use crate::{__compiled_graph as compiled_graph, __sealed as sealed, Timestamp};
use crate::{Error, FromJson, ToJson};

pub fn revalidated<T: ToJson, U: FromJson>(value: T) -> Result<U, Error> {
    crate::from_json(crate::to_json(&value))
}

/// The traits of a wrapper whose only way in is a reader that validates.
#[doc(hidden)]
#[macro_export]
macro_rules! __sealed {
    ($name:ident, $inner:ty, $reader:expr) => {
        impl ::core::ops::Deref for $name {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl $crate::FromJson for $name {
            #[inline]
            fn read(
                json: $crate::__private::Json<'_>,
                faults: &mut $crate::__private::Faults,
            ) -> ::core::option::Option<Self> {
                $reader(json, faults).map(Self)
            }
        }

        impl $crate::__private::ToValue for $name {
            fn to_value(&self) -> $crate::__private::Value {
                $crate::__private::ToValue::to_value(&self.0)
            }
        }

        impl $crate::ToJson for $name {
            fn write(&self, out: &mut ::std::string::String) {
                $crate::ToJson::write(&self.0, out);
            }
        }

        $crate::__serde_through_json!($name);
    };
}

/// The methods of `Graph` that are the same for every compiled workflow.
#[doc(hidden)]
#[macro_export]
macro_rules! __compiled_graph {
    ($plan:ident) => {
        #[inline]
        fn plan(&self) -> &$crate::__private::Plan {
            $plan.plan()
        }

        fn read_facts(
            &self,
            json: $crate::__private::Json<'_>,
            faults: &mut $crate::__private::Faults,
        ) -> ::core::option::Option<Self::Facts> {
            $crate::FromJson::read(json, faults)
        }

        fn write_facts(&self, facts: &Self::Facts, out: &mut ::std::string::String) {
            $crate::ToJson::write(facts, out);
        }
    };
}
