//! Adding Rust functions to a Rhai module.

/// Adds functions to a module, each written as `"name" => function,`. A script can call one as a method too.
macro_rules! add_functions {
    ($module:ident: $($name:literal => $function:expr,)+) => {
        $(rhai::FuncRegistration::new($name).with_volatility(true).set_into_module($module, $function);)+
    };
}
pub(crate) use add_functions;
