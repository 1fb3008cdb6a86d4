//! What every request and worker shares.

use std::sync::atomic::AtomicI64;

use spine_ledger::SigningKey;

use crate::auth::Admin;
use crate::delivery::{Lifts, Webhook};
use crate::health::Health;
use crate::http::Router;
use crate::metrics::Counters;
use crate::operations::Documents;
use crate::policies::Policies;
use crate::settings::Settings;
use crate::signal::Signal;
use crate::store::Store;
use crate::turns::{self, Turns};
use crate::worker::Leases;
use crate::{Options, StartError, ledger, modules};

pub struct App {
    pub options: Options,
    pub settings: Settings,
    pub store: Store,
    pub policies: Policies,
    pub router: Router,
    pub documents: Documents,
    pub admin: Admin,
    pub webhook: Option<Webhook>,
    pub ledger_key: SigningKey,
    pub counters: Counters,
    /// At least the length of the queue, as far as this process knows.
    pub queued: AtomicI64,
    pub signals: Signals,
    pub turns: Turns,
    pub leases: Leases,
    pub health: Health,
    pub lifts: Lifts,
}

/// These only save a wait: work that another process adds is found by polling.
#[derive(Default)]
pub struct Signals {
    pub tables: Signal,
    pub agents: Signal,
    pub outbox: Signal,
    /// No more work is to be taken.
    pub stop: Signal,
    /// A shutdown is nearly out of time, so what is still in hand goes back in the queue.
    pub give_back: Signal,
}

impl App {
    /// Every file is checked before the database is migrated.
    pub fn new(options: Options) -> Result<Self, StartError> {
        let settings = options.config.as_deref().map(Settings::load).transpose().map_err(StartError::diagnostics)?;
        let settings = settings.unwrap_or_default();
        let policies = Policies::load(&options, &settings)?;
        let webhook = Webhook::new(&options, &settings)?;
        let store = Store::open(&options.database)?;
        let key_source = ledger::KeySource::find(options.ledger_key.as_deref(), &store)?;
        let prepared = store.migrate(modules::MIGRATIONS).and_then(|()| store.write(|tx| policies.store(tx)));
        let prepared = prepared.and_then(|()| crate::review::rebuild_scores(&store));
        let prepared = prepared.and_then(|()| crate::cases::search::index_earlier_cases(&store, &policies));
        prepared.map_err(|why| StartError::failed(format_args!("cannot use the database: {why}")))?;
        let routes = modules::routes();
        Ok(Self {
            documents: Documents::new(&routes, &policies),
            router: Router::new(routes),
            admin: Admin::new(options.admin_token.as_deref()),
            ledger_key: key_source.adopt(&store)?,
            counters: Counters::new().map_err(StartError::failed)?,
            queued: AtomicI64::new(0),
            signals: Signals::default(),
            turns: Turns::new(turns::share()),
            leases: Leases::default(),
            health: Health::new(),
            lifts: Lifts::default(),
            options,
            settings,
            store,
            policies,
            webhook,
        })
    }
}
