//! Calls that are given a place, or are methods of one.
//!
//! The functions and methods of std that are listed here use the elements on the host. Any other
//! callee is handed the array.

use super::names::Mention;
use super::places::{Hoisted, names, subscripts_of};
use super::{Rewriter, support};
use crate::generated::hidden;
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, parse_quote};

/// These give the same elements again, or pieces of them.
pub const VIEWS: &str =
    "as_slice as_mut_slice as_flattened as_flattened_mut as_ref as_mut device device_mut";
pub const CUTS: &str = "split_at split_at_mut";
pub const ITERATOR_CUTS: &str = "chunks chunks_mut chunks_exact chunks_exact_mut rchunks \
    rchunks_mut rchunks_exact rchunks_exact_mut windows";

const NEUTRAL: &str = "len is_empty capacity as_ptr as_mut_ptr as_ptr_range as_mut_ptr_range";
const READING: &str = "iter to_vec contains windows chunks chunks_exact rchunks rchunks_exact \
    chunk_by split_at split_at_checked split_first split_last binary_search binary_search_by \
    binary_search_by_key partition_point is_sorted is_sorted_by is_sorted_by_key starts_with \
    ends_with as_chunks as_rchunks first_chunk last_chunk split_first_chunk split_last_chunk \
    as_slice as_flattened array_windows";
/// Other types have methods of these names that take more than `&self`.
const READING_IF_ARRAY: &str = "concat join repeat split splitn rsplit rsplitn split_inclusive \
    strip_prefix strip_suffix get_unchecked align_to is_ascii";
const READING_WHOLE: &str = "clone to_owned eq ne partial_cmp lt le gt ge each_ref hash as_ref";
const CONSUMING: &str = "into_iter into_boxed_slice into_vec into map cmp";
const PICKING: &str = "get first last get_mut first_mut last_mut";
const REPLACING: &str = "fill fill_with copy_from_slice clone_from_slice";
const CHANGING: &str = "swap reverse sort sort_by sort_by_key sort_by_cached_key sort_unstable \
    sort_unstable_by sort_unstable_by_key rotate_left rotate_right copy_within swap_with_slice";
const LENDING: &str = "iter_mut chunks_mut chunks_exact_mut rchunks_mut rchunks_exact_mut \
    chunk_by_mut split_at_mut split_at_mut_checked split_first_mut split_last_mut split_mut \
    splitn_mut rsplit_mut split_inclusive_mut as_chunks_mut as_rchunks_mut first_chunk_mut \
    last_chunk_mut get_disjoint_mut get_unchecked_mut each_mut as_mut as_mut_slice as_flattened_mut \
    select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key";
const RESIZING: &str = "push pop insert remove swap_remove clear truncate resize resize_with extend \
    extend_from_slice extend_from_within append retain retain_mut drain splice split_off dedup \
    dedup_by dedup_by_key reserve reserve_exact shrink_to shrink_to_fit clone_from";
/// These read their arguments, or keep them.
const USING_ARGUMENTS: &str = "copy_from_slice clone_from_slice swap_with_slice extend \
    extend_from_slice append clone_from zip chain eq ne cmp partial_cmp starts_with ends_with \
    contains write_all push insert";
/// These take an element by value or by `&`.
const ON_NUMBERS: &str = "abs sqrt cbrt powi powf exp ln log2 log10 sin cos tan floor ceil round \
    trunc min max clamp pow signum recip hypot mul_add to_bits to_string is_nan is_finite abs_diff \
    total_cmp cmp into rotate_left rotate_right count_ones rem_euclid div_ceil wrapping_add \
    wrapping_sub wrapping_mul saturating_add saturating_sub checked_add checked_sub checked_mul";
/// Functions under these paths are std's.
const OF_STD: &str = "std core alloc iter slice str Vec VecDeque Box Rc Arc String Some Ok Err zip";
const NOT_READING: &str = "size_of_val align_of_val from_ref from_mut addr_eq black_box drop";

pub fn is_named(list: &str, call: &ExprMethodCall) -> bool {
    lists(list, &call.method.to_string())
}

impl Rewriter {
    pub(super) fn call(&mut self, expr: &mut Expr) {
        let outer = self.handed.len();
        self.arguments(expr);
        let handed = self.handed.split_off(outer);
        let effect = self.take_back(&handed);
        self.precede(expr, &effect);
    }

    pub(super) fn arguments(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) => self.function_call(call),
            Expr::MethodCall(_) => self.method_call(expr),
            Expr::Struct(record) => {
                for field in &mut record.fields {
                    self.hand(&mut field.expr, "");
                    if !matches!(field.expr, Expr::Path(_)) {
                        field.colon_token.get_or_insert_default();
                    }
                }
                if let Some(rest) = &mut record.rest {
                    match self.names.mention(rest) {
                        Some(mention) if !mention.is_indexed => {}
                        _ => self.visit_expr_mut(rest),
                    }
                }
            }
            _ => {}
        }
    }

    fn function_call(&mut self, call: &mut syn::ExprCall) {
        let path: Vec<_> = match peeled(&call.func) {
            Expr::Path(path) => path.path.segments.iter().map(|it| it.ident.to_string()).collect(),
            _ => vec![String::new()],
        };
        self.subscripts(&mut call.func);
        let (first, last) = (&path[0], &path[path.len() - 1]);
        let is_of_mem = path.len() == 1 || path[path.len() - 2] == "mem";
        for position in 0..call.args.len() {
            let argument = &mut call.args[position];
            match (last.as_str(), position) {
                ("swap", 0 | 1) if is_of_mem => self.exchanged(argument, quote!(swapped)),
                ("replace" | "take", 0) if is_of_mem => self.exchanged(argument, quote!(emptied)),
                _ if lists(OF_STD, first) && !lists(NOT_READING, last) => {
                    self.visit_expr_mut(argument)
                }
                _ => self.hand_argument(&mut call.args, position),
            }
        }
    }

    fn hand_argument(
        &mut self,
        all: &mut syn::punctuated::Punctuated<Expr, syn::Token![,]>,
        at: usize,
    ) {
        // A variable that is a `&mut` may be read again in the same call, but only as it stands.
        if let Some(mention) = self.names.mention(&all[at]).filter(|it| !it.is_indexed)
            && all.iter().skip(at + 1).any(|other| names(other, &mention.root))
        {
            return self.handed.push(mention.base);
        }
        self.hand(&mut all[at], "");
    }

    /// An argument of `mem::swap` and the like. `how` is the runtime's method.
    fn exchanged(&mut self, argument: &mut Expr, how: TokenStream) {
        let (support, span) = support(argument.span());
        let borrow = match argument {
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                self.place(&mut borrow.expr).map(|_| quote!(#borrow))
            }
            _ if self.names.mention(argument).is_some_and(|it| it.reference == Some(true)) => {
                Some(quote!(&mut *#argument))
            }
            _ => self.hand(argument, "").and(None),
        };
        if let Some(borrow) = borrow {
            self.replace(argument, quote_spanned!(span=> #support::WholeMut(#borrow).#how()));
        }
    }

    fn method_call(&mut self, expr: &mut Expr) {
        let Expr::MethodCall(call) = expr else { return };
        let mention = self.place(&mut call.receiver);
        let is_lending = mention.is_some() && is_named(LENDING, call);
        // The arguments come after the loan has begun, and must not end it.
        let known_loans = is_lending.then(|| std::mem::take(&mut self.known_loans));
        for position in 0..call.args.len() {
            match is_named(USING_ARGUMENTS, call) {
                true => self.visit_expr_mut(&mut call.args[position]),
                false => self.hand_argument(&mut call.args, position),
            }
        }
        self.known_loans.extend(known_loans.into_iter().flatten());
        let Some(mention) = mention.filter(|_| !is_named(NEUTRAL, call)) else { return };
        let is_element = mention.is_indexed && !mention.is_section;
        let (support, span) = support(call.method.span());
        let (receiver, is_evident) = (&call.receiver, mention.is_array || mention.is_section);
        if is_element
            && is_named(ON_NUMBERS, call)
            && !(is_named(CHANGING, call) && mention.is_writable == Some(true))
        {
            self.read(&mut call.receiver);
        } else if is_named(READING, call)
            || (is_evident && !is_element && is_named(READING_IF_ARRAY, call))
        {
            let borrow = match mention.reference {
                Some(_) => quote_spanned!(span=> &*#receiver),
                None => quote_spanned!(span=> (#receiver).__omp_shared()),
            };
            self.replace(
                &mut call.receiver,
                quote_spanned!(span=> #support::Whole(#borrow).elements()),
            );
        } else if is_named(READING_WHOLE, call) && is_element && !mention.is_mapped {
            self.read(&mut call.receiver);
        } else if is_named(READING_WHOLE, call) {
            self.read_whole(&mut call.receiver, &mention);
        } else if is_named(PICKING, call) {
            let is_mutable = call.method.to_string().ends_with("_mut");
            let lender = if is_mutable { self.lend(&mention) } else { self.lender() };
            self.replace(expr, quote_spanned!(span=> #support::Item(#expr).get(#lender)));
        } else if !self.changing_call(expr, &mention) {
            self.other_call(expr, mention);
        }
    }

    /// Says whether it is a method that changes an array.
    fn changing_call(&mut self, expr: &mut Expr, mention: &Mention) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_element = mention.is_indexed && !mention.is_section;
        // Anything else may have such a method that takes `&self`.
        let is_mutable = match mention.is_writable {
            _ if is_element => {
                mention.is_writable == Some(true) && (mention.is_mapped || call.method != "swap")
            }
            Some(false) => false,
            _ if mention.is_array || mention.is_section => true,
            writable => writable.is_some() && (mention.is_mapped || mention.base.depth() <= 1),
        };
        let is_resizing = is_named(RESIZING, call) && (!mention.is_indexed || mention.is_mapped);
        let is_changing = is_named(REPLACING, call) || is_named(CHANGING, call);
        if !is_mutable || !(is_changing || is_resizing || is_named(LENDING, call)) {
            return false;
        }
        let mut hoisted = Hoisted::default();
        hoisted.fix(&mut call.receiver);
        let ((support, span), receiver) = (support(call.method.span()), &call.receiver);
        let whole = quote_spanned!(span=> #support::WholeMut((#receiver).__omp_mutable()));
        let effect = if is_resizing {
            quote_spanned!(span=> #whole.resize())
        } else if is_changing {
            let is_replaced = is_named(REPLACING, call) && !names(&call.args, &mention.root);
            let (how, lender) = (
                if is_replaced { quote!(lend_to_replace) } else { quote!(lend) },
                hidden("for_call"),
            );
            quote_spanned!(span=> let #lender = #support::Lender::new(); #whole.#how(&#lender); #lender)
        } else {
            let lender = self.lend(mention);
            quote_spanned!(span=> #whole.lend(#lender);)
        };
        self.precede(expr, &effect);
        hoisted.before(expr);
        true
    }

    /// A method that may be anyone's.
    fn other_call(&mut self, expr: &mut Expr, mention: Mention) {
        let Expr::MethodCall(call) = expr else { return };
        if !mention.is_indexed && mention.is_array && is_named(CONSUMING, call) {
            return self.value(&mut call.receiver);
        } else if mention.is_section && is_named(CONSUMING, call) {
            return self.read(&mut call.receiver);
        } else if !mention.is_indexed || mention.is_section {
            return self.handed.push(mention.base);
        } else if mention.is_writable == Some(false) {
            return self.read(&mut call.receiver);
        }
        let mut hoisted = Hoisted::default();
        let mut subscripts = subscripts_of(&mut call.receiver);
        if !mention.is_array || matches!(peeled(subscripts[0]), Expr::Tuple(_)) {
            return;
        }
        // Such a subscript may borrow the array before they are evaluated.
        let is_closure = |argument: &&mut Expr| matches!(argument, Expr::Closure(_));
        if subscripts.iter().any(|it| names(it, &mention.root)) || names(&call.args, &mention.root)
        {
            subscripts.iter_mut().for_each(|subscript| hoisted.take(subscript));
            call.args.iter_mut().filter(|it| !is_closure(it)).for_each(|it| hoisted.take(it));
        }
        let (first, (support, _)) = (&mut *subscripts[0], support(call.method.span()));
        *first = parse_quote!(#support::At(#first));
        self.changes += 1;
        hoisted.before(expr);
    }
}
