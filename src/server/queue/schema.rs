//! Our tables beside those of apalis, and their version.

use super::database::{Argument::Number, Database};
use super::{Error, Result};

/// Version N is made by the first N entries. An entry never changes once it is released.
const MIGRATIONS: [&str; 1] = [include_str!("version-1.sql")];

pub async fn migrate(database: &Database) -> Result<()> {
    let found = bring_up_to_date(database).await?;
    if found > MIGRATIONS.len() as i64 {
        return Err(Error::NewerSchema(found));
    }
    // `SqliteStorage::setup` would turn off the wait for the disk.
    match database {
        Database::Sqlite(pool) => apalis_sqlite::SqliteStorage::migrations().run(pool).await.map_err(Error::database),
        Database::Postgres(pool) => apalis_postgres::PostgresStorage::setup(pool).await.map_err(Error::database),
    }
}

/// Gives the version that it found.
async fn bring_up_to_date(database: &Database) -> Result<i64> {
    let migrate = database.transact(async |transaction| {
        transaction
            .execute("CREATE TABLE IF NOT EXISTS chatbot_schema (id BIGINT PRIMARY KEY, version BIGINT NOT NULL)", &[])
            .await?;
        transaction.execute("INSERT INTO chatbot_schema VALUES (1, 0) ON CONFLICT DO NOTHING", &[]).await?;
        let locked = transaction.rows("UPDATE chatbot_schema SET version = version RETURNING version", &[]).await?;
        let found = locked.first().map_or(0, |&(version,): &(i64,)| version);
        for (version, script) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
            for statement in script.split(';').filter(|statement| !statement.trim().is_empty()) {
                let statement =
                    if transaction.is_sqlite() { statement.replace("BYTEA", "BLOB") } else { statement.into() };
                transaction.execute(&statement, &[]).await?;
            }
            transaction.execute("UPDATE chatbot_schema SET version = $1", &[Number(version)]).await?;
        }
        Ok(found)
    });
    migrate.await
}
