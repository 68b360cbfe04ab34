//! One way to speak SQL to SQLite and to PostgreSQL.

use super::{Error, Result};
use regex::Regex;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous};
use sqlx::{AssertSqlSafe, FromRow, PgPool, Postgres, Sqlite, SqlitePool};
use std::sync::LazyLock;
use std::time::Duration;

/// Within the 10 s that GitHub gives a webhook.
const BUSY_TIMEOUT: Duration = Duration::from_secs(8);
/// A report may be tens of megabytes.
const TRANSACTION_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum Database {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Text(&'a str),
    Number(i64),
    Bytes(&'a [u8]),
}

pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for T {}

pub fn is_postgres(address: &str) -> bool {
    ["postgres://", "postgresql://"].iter().any(|scheme| address.starts_with(scheme))
}

/// None for what was meant as the address of a server, and may hold a password.
pub fn sqlite_path(address: &str) -> Option<&str> {
    static OF_SERVER: LazyLock<Regex> =
        crate::pattern!(r"(?i)://|^postgres(ql)?:|^[^/\\]{2,}:.*@|(^|[\s;])(host|server|dbname|user|password)\s*=");
    let behind_scheme = ["sqlite://", "sqlite:"].iter().find_map(|scheme| address.strip_prefix(scheme));
    let path = behind_scheme.and_then(|rest| rest.split('?').next()).unwrap_or(address);
    (!OF_SERVER.is_match(path) && !["", ":memory:"].contains(&path)).then_some(path)
}

impl Database {
    /// `address` is a PostgreSQL URL, or the path of a SQLite file.
    pub async fn connect(address: &str) -> Result<Self> {
        if is_postgres(address) {
            // A process that froze in a transaction must not hold the others up for long.
            let options = address.parse::<PgConnectOptions>().map_err(Error::database)?;
            let options = options.options([("idle_in_transaction_session_timeout", "30s")]);
            let pool =
                PgPoolOptions::new().max_connections(8).acquire_timeout(BUSY_TIMEOUT).connect_with(options).await;
            return pool.map(Self::Postgres).map_err(|error| match error {
                sqlx::Error::PoolTimedOut => Error::NoConnection,
                other => Error::database(other),
            });
        }
        let path = sqlite_path(address).ok_or(Error::InvalidAddress)?;
        let options = SqliteConnectOptions::new().filename(path).create_if_missing(true).busy_timeout(BUSY_TIMEOUT);
        let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
        let options = options.pragma("journal_size_limit", "16000000");
        // With one connection, our writers queue in order rather than poll for the lock.
        let pool = SqlitePoolOptions::new().max_connections(1).acquire_timeout(BUSY_TIMEOUT);
        Ok(Self::Sqlite(pool.connect_lazy_with(options)))
    }

    /// Commits if `work` succeeds.
    pub async fn transact<T>(&self, work: impl AsyncFnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let attempt = async {
            let mut transaction = match self {
                Self::Sqlite(pool) => {
                    Transaction::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await.map_err(Error::database)?)
                }
                Self::Postgres(pool) => Transaction::Postgres(pool.begin().await.map_err(Error::database)?),
            };
            let found = work(&mut transaction).await?;
            match transaction {
                Transaction::Sqlite(transaction) => transaction.commit().await,
                Transaction::Postgres(transaction) => transaction.commit().await,
            }
            .map_err(Error::database)?;
            Ok(found)
        };
        tokio::time::timeout(TRANSACTION_TIMEOUT, attempt).await.unwrap_or(Err(Error::Timeout))
    }

    pub async fn rows<T: Row>(&self, sql: &str, arguments: &[Argument<'_>]) -> Result<Vec<T>> {
        self.transact(async |transaction| transaction.rows(sql, arguments).await).await
    }
}

/// PostgreSQL refuses a NUL in text.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Any number of rows as one argument, so that one prepared statement serves them all.
pub fn json_rows<const COLUMNS: usize>(rows: &[[&str; COLUMNS]]) -> String {
    rows.iter().map(|row| row.map(storable).to_vec()).collect::<serde_json::Value>().to_string()
}

/// The same statement on either database. SQLite has no schemas, so there `apalis.jobs` is `jobs`.
macro_rules! on_either {
    ($transaction:expr, $query:path, $sql:expr, $arguments:expr, |$bound:ident, $connection:ident| $run:expr) => {
        match $transaction {
            Transaction::Sqlite(transaction) => on_either!(@bind transaction, $query, $sql.replace("apalis.", ""), $arguments, $bound, $connection, $run),
            Transaction::Postgres(transaction) => on_either!(@bind transaction, $query, $sql.to_owned(), $arguments, $bound, $connection, $run),
        }
    };
    (@bind $transaction:ident, $query:path, $sql:expr, $arguments:expr, $bound:ident, $connection:ident, $run:expr) => {{
        let $bound = $arguments.iter().fold($query(AssertSqlSafe($sql)), |query, argument| match *argument {
            Argument::Text(text) => query.bind(storable(text)),
            Argument::Number(number) => query.bind(number),
            Argument::Bytes(bytes) => query.bind(bytes),
        });
        let $connection = &mut **$transaction;
        $run.map_err(Error::database)
    }};
}

impl Transaction {
    /// Gives the number of rows that were changed.
    pub async fn execute(&mut self, sql: &str, arguments: &[Argument<'_>]) -> Result<u64> {
        on_either!(self, sqlx::query, sql, arguments, |query, connection| query
            .execute(connection)
            .await
            .map(|done| done.rows_affected()))
    }

    pub async fn rows<T: Row>(&mut self, sql: &str, arguments: &[Argument<'_>]) -> Result<Vec<T>> {
        on_either!(self, sqlx::query_as, sql, arguments, |query, connection| query.fetch_all(connection).await)
    }

    /// For a statement that reads `json_rows` with SQLite's `json_each($1)`.
    pub fn over_json(&self, sql: &str) -> String {
        if self.is_sqlite() { sql.into() } else { sql.replace("json_each($1)", "jsonb_array_elements($1::jsonb)") }
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self, Self::Sqlite(_))
    }
}

#[test]
fn the_address_of_a_server_is_never_taken_for_a_file() {
    for address in
        ["host=db password=x", "postgres:qa:x@db", "qa:x@db/queue", "Server=db;Password=x", "sqlite::memory:"]
    {
        assert_eq!(sqlite_path(address), None, "{address}");
    }
    assert_eq!(sqlite_path("sqlite://queue.db?mode=rwc"), Some("queue.db"));
    for path in [r"C:\qa@home\queue.db", "/var/lib/a=b/queue.db"] {
        assert_eq!(sqlite_path(path), Some(path));
    }
}
