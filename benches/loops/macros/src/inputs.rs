//! Declares the struct that holds a loop's arguments, and passes them to each contender.

use crate::version::Version;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, FnArg, Ident, Pat, Signature, Type};

/// A parameter of `run`.
struct Parameter<'a> {
    name: &'a Ident,
    /// The type of a slice's element, or else the whole type.
    ty: &'a Type,
    is_slice: bool,
}

impl<'a> Parameter<'a> {
    fn parse(parameter: &'a FnArg) -> syn::Result<Self> {
        let FnArg::Typed(typed) = parameter else {
            return Err(Error::new_spanned(parameter, "`run` can't be a method"));
        };
        let Pat::Ident(pattern) = &*typed.pat else {
            return Err(Error::new_spanned(parameter, "a parameter of `run` needs a plain name"));
        };
        let name = &pattern.ident;
        match &*typed.ty {
            Type::Reference(reference) => match &*reference.elem {
                Type::Slice(slice) => Ok(Self { name, ty: &slice.elem, is_slice: true }),
                _ => Err(Error::new_spanned(parameter, "pass a slice or a number")),
            },
            ty => Ok(Self { name, ty, is_slice: false }),
        }
    }

    fn field(&self) -> TokenStream {
        let Self { name, ty, is_slice } = self;
        if *is_slice { quote!(pub #name: &'a [#ty]) } else { quote!(pub #name: #ty) }
    }

    /// The types and the values of the arguments that C and ISPC get for it.
    fn foreign(&self) -> (TokenStream, TokenStream) {
        let Self { name, ty, is_slice } = self;
        if *is_slice {
            (quote!(*const #ty, i32), quote!(self.#name.as_ptr(), Number::to_c(self.#name.len())))
        } else {
            (quote!(<#ty as Number>::C), quote!(Number::to_c(self.#name)))
        }
    }
}

pub fn declare(run: &Signature, has_math: bool) -> syn::Result<TokenStream> {
    let parameters = run.inputs.iter().map(Parameter::parse).collect::<syn::Result<Vec<_>>>()?;
    let [Parameter { ty: output, is_slice: true, .. }, inputs @ ..] = &parameters[..] else {
        return Err(Error::new_spanned(run, "the first parameter must be the slice to overwrite"));
    };
    let lifetime = inputs.iter().any(|input| input.is_slice).then(|| quote!(<'a>));
    let fields = inputs.iter().map(Parameter::field);
    let names: Vec<_> = inputs.iter().map(|input| input.name).collect();
    let (types, values): (Vec<_>, Vec<_>) = inputs.iter().map(Parameter::foreign).unzip();
    let [ours, fast_math, serial, rayon] = Version::ALL.map(|version| {
        let module = version.module();
        quote!(Box::new(|out| #module::run(out, #(self.#names),*)))
    });
    let fast_math = if has_math { quote!(Some(#fast_math)) } else { quote!(None) };
    Ok(quote! {
        pub struct Inputs #lifetime { #(#fields),* }

        impl #lifetime Contenders<#output> for Inputs #lifetime {
            fn rust(&self) -> Versions<'_, #output> {
                Versions { ours: #ours, fast_math: #fast_math, serial: #serial, rayon: #rayon }
            }

            fn arguments(&self) -> Vec<&dyn Argument> {
                vec![#(&self.#names),*]
            }

            unsafe fn call_c(&self, function: Function, n: i32, out: *mut #output) {
                type Typed = unsafe extern "C" fn(i32, *mut #output, #(#types),*);
                // SAFETY: our caller guarantees the function's type, and the room in `out`.
                unsafe { std::mem::transmute::<Function, Typed>(function)(n, out, #(#values),*) }
            }

            unsafe fn call_ispc(&self, function: Function, begin: i32, end: i32, out: *mut #output) {
                type Typed = unsafe extern "C" fn(i32, i32, *mut #output, #(#types),*);
                // SAFETY: our caller guarantees the function's type, and the room in `out`.
                unsafe { std::mem::transmute::<Function, Typed>(function)(begin, end, out, #(#values),*) }
            }
        }
    })
}
