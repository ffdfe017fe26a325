//! One declaration gives a message both its wire form and the `ros2msg` text that describes it in a recording.

use serde::{Serialize, de::DeserializeOwned};

/// A type that a message's field can have.
pub(crate) trait Field {
    /// Its name in a definition, such as `float64[]`.
    fn spelling() -> String;

    /// Adds the name and the fields of each message in it, unless they are there.
    fn define(_definitions: &mut Vec<(String, String)>) {}
}

/// A ROS 2 message.
pub(crate) trait Message: Field + Serialize + DeserializeOwned + Send + Sync + 'static {
    const PACKAGE: &'static str;
    const NAME: &'static str;

    /// Its definition, followed by those of the messages in it.
    fn schema() -> String {
        let mut definitions = Vec::new();
        Self::define(&mut definitions);
        let nested = definitions
            .iter()
            .skip(1)
            .map(|(name, fields)| format!("{}\nMSG: {name}\n{fields}", "=".repeat(80)));
        definitions.first().map(|(_, fields)| fields.clone()).into_iter().chain(nested).collect()
    }
}

macro_rules! plain_fields {
    ($($type:ty => $name:literal),*) => {$(
        impl Field for $type {
            fn spelling() -> String {
                $name.into()
            }
        }
    )*};
}

// serde has no arrays of 36, and CDR lays six rows of six out alike.
plain_fields!(bool => "bool", u8 => "uint8", i32 => "int32", u32 => "uint32", u64 => "uint64", f32 => "float32",
    f64 => "float64", String => "string", [f64; 9] => "float64[9]", [f64; 12] => "float64[12]",
    [[f64; 6]; 6] => "float64[36]");

impl<T: Field> Field for Vec<T> {
    fn spelling() -> String {
        T::spelling() + "[]"
    }

    fn define(definitions: &mut Vec<(String, String)>) {
        T::define(definitions);
    }
}

macro_rules! messages {
    ($($package:ident / $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name {
            $(pub $field: $type),*
        }

        impl $crate::schema::Field for $name {
            fn spelling() -> String {
                concat!(stringify!($package), "/", stringify!($name)).into()
            }

            fn define(definitions: &mut Vec<(String, String)>) {
                if definitions.iter().all(|(name, _)| *name != Self::spelling()) {
                    let fields = [$(format!("{} {}\n", <$type>::spelling(), stringify!($field))),*];
                    definitions.push((Self::spelling(), fields.concat()));
                    $(<$type>::define(definitions);)*
                }
            }
        }

        impl $crate::schema::Message for $name {
            const PACKAGE: &'static str = stringify!($package);
            const NAME: &'static str = stringify!($name);
        }
    )*};
}

pub(crate) use messages;
