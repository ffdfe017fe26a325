//! Macros that use an item as a user's program may, so that they compile only while it keeps its form.

/// Structs that can be built by literal: these are all their fields.
macro_rules! literals {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })+) => {$(
        const _: () = {
            fn build($($field: $type),*) -> impl Sized {
                $name { $($field),* }
            }
        };
    )+};
}

/// Tuple structs, which a `type` alias alone can neither build nor match.
macro_rules! newtypes {
    ($($name:ident($type:ty),)+) => {$(
        const _: fn($type) -> $name = $name;
        const _: fn($name) -> $type = |$name(inner)| inner;
    )+};
}

/// Unit structs, each of which names a value as well as a type.
macro_rules! units {
    ($($name:ident,)+) => {$(
        const _: $name = $name;
        const _: $name = $name {};
    )+};
}

/// The public fields of structs that have private ones too, and so may gain more.
macro_rules! fields {
    ($($name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$($(
        const _: fn(&mut $name) -> *mut $type = |$name { $field, .. }| $field;
    )+)+};
}

/// Enums: these are all their variants, and each can be built.
macro_rules! enums {
    ($($name:ident {
        $($variant:ident $(($($part:ty),+))? $({ $($field:ident: $type:ty),+ })?),+ $(,)?
    })+) => {$(
        const _: fn($name) = |value| match value {
            $(variant!(pattern $name::$variant $(($($part),+))? $({ $($field),+ })?) => {})+
        };
        $(variant!(build $name::$variant $(($($part),+))? $({ $($field: $type),+ })?);)+
    )+};
}

/// One variant for `enums!`, in each of its three forms.
macro_rules! variant {
    (pattern $name:ident::$variant:ident) => { $name::$variant };
    (pattern $name:ident::$variant:ident($($part:ty),+)) => { $name::$variant(..) };
    (pattern $name:ident::$variant:ident { $($field:ident),+ }) => { $name::$variant { $($field: _),+ } };
    (build $name:ident::$variant:ident) => { const _: $name = $name::$variant; };
    (build $name:ident::$variant:ident($($part:ty),+)) => { const _: fn($($part),+) -> $name = $name::$variant; };
    (build $name:ident::$variant:ident { $($field:ident: $type:ty),+ }) => {
        const _: fn($($type),+) -> $name = |$($field),+| $name::$variant { $($field),+ };
    };
}

/// Types and the traits that they implement. Every one is `Send` and `Sync` too.
macro_rules! traits {
    ($($($type:ty),+ $(: $($bound:path),+)?;)+) => {$(
        const _: () = {
            const fn implements<T: Send + Sync $($(+ $bound)+)?>() {}
            $(implements::<$type>();)+
        };
    )+};
}

/// The types of methods and associated constants. Generic methods are called from plain functions.
macro_rules! members {
    ($($owner:ty { $($name:ident: $type:ty),+ $(,)? })+) => {$(
        const _: () = { $(let _: $type = <$owner>::$name;)+ };
    )+};
}

/// The types of free functions and constants.
macro_rules! items {
    ($($name:ident: $type:ty,)+) => {
        const _: () = { $(let _: $type = $name;)+ };
    };
}
