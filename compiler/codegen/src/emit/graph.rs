//! The ways into a workflow: `evaluate` for the verdicts alone, and a `Graph` for the runtime's step function to drive.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use spine_core::error::Site;
use spine_core::feel::plan;
use spine_core::library::{AsOf, Day};
use spine_core::policy::{Node, Source};

use super::chain::Chain;
use super::expression::{self, Emitter};
use super::literals::{self, integer};
use super::types::Strings;
use super::workflow::Context;
use super::{columns, docs, only_if, outline};

pub fn items(context: &Context<'_>) -> TokenStream {
    let mut types = context.types.fork();
    let docs = docs::lines(["The facts of record. No agent can supply one."]);
    types.declare_struct(&context.workflow.facts, &format_ident!("Facts"), &docs, Strings::Owned);
    let facts = types.get(&context.workflow.facts).members.clone();
    let graph = Graph { context, chain: Chain::new(context, &facts) };

    let (evaluate, body, result) = (graph.evaluate(), graph.chain.body(), graph.result());
    let (answers, answer_types) = (graph.edges().map(|place| graph.chain.local(place)), graph.answer_types());
    let (verdicts, waiting, date, driven) = (graph.verdicts(), graph.waiting(), graph.date(), graph.driven());
    let (facts, outline) = (types.take_items(), outline::items(context.workflow));
    quote! {
        #evaluate

        fn decide(facts: &Facts, #(#answers: #answer_types,)* pass: &mut rt::Pass<'_>) -> Result<#result, rt::Halted> {
            #body
        }

        /// Starts a run. The caller supplies the time, and answers each step until it is done.
        ///
        /// # Errors
        ///
        /// If a table fails before the run needs anything. The error holds the run's record.
        pub fn start(facts: Facts, now: rt::Timestamp) -> Result<super::Step, rt::Error> {
            rt::start(Graph, facts, now)
        }

        /// Takes up a parked run, under the policy that it began with.
        ///
        /// # Errors
        ///
        /// If the text is damaged, or is not a run that is waiting.
        pub fn resume(parked: impl AsRef<[u8]>) -> Result<rt::Resumed<Graph>, rt::Error> {
            rt::resume(Graph, parked.as_ref())
        }

        #verdicts
        #waiting
        #facts
        #date
        #driven
        #outline
    }
}

struct Graph<'a> {
    context: &'a Context<'a>,
    chain: Chain<'a>,
}

impl Graph<'_> {
    fn edges(&self) -> std::ops::Range<usize> {
        0..self.context.workflow.edges().count()
    }

    fn result(&self) -> TokenStream {
        if self.context.has_people() { quote!(rt::Outcome<Verdicts, Waiting>) } else { quote!(Verdicts) }
    }

    fn answer_types(&self) -> impl Iterator<Item = TokenStream> {
        self.edges().map(|place| {
            let module = &self.context.modules[place];
            let answer = quote!(&super::#module::Gated);
            if self.context.may_be_skipped(Source::Node(place)) { quote!(Option<#answer>) } else { answer }
        })
    }

    /// The call of an edge node's `only_if`, if it has one.
    fn is_called(&self, place: usize) -> Option<TokenStream> {
        let only_if = self.context.workflow.nodes[place].only_if()?;
        Some(only_if::call(only_if, &self.context.modules[place], &|source| self.chain.lend(source)))
    }

    fn evaluate(&self) -> TokenStream {
        let answers: Vec<Ident> =
            self.edges().map(|place| format_ident!("{}_answer", self.context.modules[place])).collect();
        let skips = self.edges().zip(&answers).filter_map(|(place, answer)| {
            let (number, is_called) = (integer(place), self.is_called(place)?);
            Some(quote!(let #answer = rt::answer_if(&NODES[#number], #is_called, #answer)?;))
        });
        let skips: TokenStream = skips.collect();
        let budget = (!skips.is_empty()).then(|| quote!(let budget = &rt::Budget::full();));
        let date = self
            .context
            .workflow
            .bounded_date()
            .map(|_| quote!(rt::Graph::check_date(&Graph, facts).map_err(|error| NODES[0].locate(error))?;));
        let (answer_types, result) = (self.answer_types(), self.result());
        quote! {
            /// Decides a case, with no clock and no record.
            ///
            /// # Errors
            ///
            /// If a table fails, or the verdicts break an invariant that is checked at run time.
            pub fn evaluate(facts: &Facts #(, #answers: #answer_types)*) -> Result<#result, rt::Error> {
                #date
                #budget
                #skips
                rt::evaluated(|pass| decide(facts, #(#answers,)* pass))
            }
        }
    }

    /// A field for each table node before this place.
    fn verdict_fields(&self, end: usize, visibility: &TokenStream) -> TokenStream {
        let nodes = self.context.workflow.decisions().take_while(|(place, ..)| *place < end);
        let fields = nodes.map(|(place, node, decision)| {
            let only_if = node.only_if().map(|only_if| format!(", if {}", docs::code(&only_if.formula.text)));
            let docs = docs::lines([docs::code(&node.id) + &only_if.unwrap_or_default()]);
            let module = &self.context.modules[place];
            let verdict = match (&decision.for_each, &decision.human) {
                (Some(_), _) => quote!(Vec<super::#module::Verdict>),
                (_, Some(_)) => quote!(rt::Determination<super::#module::Outputs>),
                _ => quote!(super::#module::Verdict),
            };
            let verdict = if decision.only_if.is_some() { quote!(Option<#verdict>) } else { verdict };
            quote!(#docs #visibility #module: #verdict,)
        });
        fields.collect()
    }

    fn verdicts(&self) -> TokenStream {
        let fields = self.verdict_fields(usize::MAX, &quote!(pub));
        quote! {
            /// The verdict of each node.
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub struct Verdicts { #fields }
        }
    }

    fn waiting(&self) -> Option<TokenStream> {
        let humans = self.context.workflow.decisions().filter(|(_, _, decision)| decision.human.is_some());
        let variants = humans.map(|(place, node, _)| {
            let (variant, module) = (self.context.waiting_variant(place), &self.context.modules[place]);
            let docs = docs::lines([format!("{} stops for its person.", docs::code(&node.id))]);
            let before = self.verdict_fields(place, &quote!());
            quote! {
                #docs
                #variant {
                    #before
                    /// What its table recommends.
                    #module: rt::Recommendation<super::#module::Outputs>,
                }
            }
        });
        self.context.has_people().then(|| {
            quote! {
                /// The node at which a case stops, with the verdicts of those that come before it.
                #[derive(Clone, Debug, PartialEq, Eq)]
                pub enum Waiting { #(#variants),* }
            }
        })
    }

    /// The function that gives the date of a case, if the workflow's own expressions read dated constants.
    fn date(&self) -> Option<TokenStream> {
        let workflow = self.context.workflow;
        let (site, scope) = (format_ident!("AS_OF"), self.chain.scope());
        let (day, declared) = match &workflow.dated.as_ref()?.day {
            Day::Fixed(day) => (literals::date(*day), None),
            Day::Computed(date) => {
                let day =
                    Emitter::new(&self.context.types, &scope, &[]).value(&plan::of(&date.expr, workflow.language));
                let named = Site { table: &workflow.name, name: AsOf::NAME, expression: &date.text };
                (expression::at_site(&site, day), Some(expression::site(&site, named)))
            }
        };
        let arena = expression::arena_for(&day);
        let budget = expression::reads(&day, "budget").then(|| quote!(let budget = &rt::Budget::full();));
        Some(quote! {
            #[inline]
            fn as_of(facts: &Facts) -> Result<rt::Date, rt::Error> {
                #arena
                #budget
                Ok(#day)
            }

            #declared
        })
    }

    /// The methods that read that function.
    fn date_methods(&self) -> TokenStream {
        let workflow = self.context.workflow;
        let day = workflow.dated.as_ref().map(|_| {
            quote!(
                fn day(&self, facts: &Facts) -> Option<rt::Date> {
                    as_of(facts).ok()
                }
            )
        });
        let check = workflow.bounded_date().map(|(date, _)| {
            let check = columns::check(date, &quote!(as_of(facts)?), &format_ident!("AS_OF"), &quote!(InvalidFacts));
            quote! {
                #[inline]
                fn check_date(&self, facts: &Facts) -> Result<(), rt::Error> { #check Ok(()) }
            }
        });
        quote!(#day #check)
    }

    fn driven(&self) -> TokenStream {
        let Context { workflow, modules, .. } = self.context;
        let (edges, numbers) = (&modules[self.edges()], self.edges().map(integer));
        let answers = self.edges().map(|place| {
            let (edge, number) = (&modules[place], integer(place));
            if self.context.may_be_skipped(Source::Node(place)) {
                return quote!(answers.#edge.as_ref());
            }
            quote!(rt::answered(&NODES[#number], answers.#edge.as_ref()).map_err(|error| pass.fail(error))?)
        });
        let decided = quote!(decide(facts, #(#answers,)* pass));
        let decided = if self.context.has_people() { quote!(rt::decided(#decided?)) } else { decided };
        let tests = self.edges().filter_map(|place| {
            let (number, is_called) = (integer(place), self.is_called(place)?);
            Some(quote!(if node == #number { return #is_called; }))
        });
        let has_draft = |node: &Node| node.human().is_some_and(|human| human.draft.is_some());
        let has_drafts_or_reviews = workflow.nodes.iter().any(|node| has_draft(node) || node.work_unit().is_some());
        let date_methods = self.date_methods();
        quote! {
            /// This workflow, compiled.
            #[derive(Clone, Copy, Debug)]
            pub struct Graph;

            #[derive(Default)]
            pub struct Answers { #(#edges: Option<super::#edges::Gated>),* }

            impl rt::Graph for Graph {
                type Facts = Facts;
                type Answers = Answers;
                type Verdicts = Verdicts;

                const HAS_DRAFTS_OR_REVIEWS: bool = #has_drafts_or_reviews;

                #[inline]
                fn evaluate(&self, facts: &Facts, answers: &Answers, pass: &mut rt::Pass<'_>) -> Result<Verdicts, rt::Halted> {
                    #decided
                }

                fn gate(&self, node: usize, json: rt::Json<'_>, answers: &mut Answers, faults: &mut rt::Faults) {
                    #(if node == #numbers { answers.#edges = rt::FromJson::read(json, faults); })*
                }

                fn is_called(&self, node: usize, facts: &Facts, budget: &rt::Budget) -> Result<bool, rt::Error> {
                    #(#tests)*
                    Ok(true)
                }

                #date_methods
                rt::compiled_graph!(PLAN);
            }
        }
    }
}
