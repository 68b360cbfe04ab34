//! Our tables beside those of apalis, and their version.

use super::database::{Argument::Number, Database, Result, said};

/// Version N is made by the first N entries. An entry never changes once it is released.
const MIGRATIONS: [&str; 1] = [include_str!("version-1.sql")];

pub enum Trouble {
    Newer(i64),
    /// Perhaps another process was migrating at the same moment.
    Failed(String),
}

pub async fn migrate(database: &Database) -> std::result::Result<(), Trouble> {
    let found = bring_up_to_date(database).await.map_err(Trouble::Failed)?;
    if found > MIGRATIONS.len() as i64 {
        return Err(Trouble::Newer(found));
    }
    // `SqliteStorage::setup` would turn off the wait for the disk.
    let migrated = match database {
        Database::Sqlite(pool) => apalis_sqlite::SqliteStorage::migrations().run(pool).await.map_err(said),
        Database::Postgres(pool) => apalis_postgres::PostgresStorage::setup(pool).await.map_err(said),
    };
    migrated.map_err(Trouble::Failed)
}

/// Gives the version that it found.
async fn bring_up_to_date(database: &Database) -> Result<i64> {
    let migrate = database.transact(async |open| {
        open.execute("CREATE TABLE IF NOT EXISTS chatbot_schema (id BIGINT PRIMARY KEY, version BIGINT NOT NULL)", &[])
            .await?;
        open.execute("INSERT INTO chatbot_schema VALUES (1, 0) ON CONFLICT DO NOTHING", &[]).await?;
        let locked = open.rows("UPDATE chatbot_schema SET version = version RETURNING version", &[]).await?;
        let found = locked.first().map_or(0, |&(version,): &(i64,)| version);
        for (version, script) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
            for statement in script.split(';').filter(|statement| !statement.trim().is_empty()) {
                let statement = if open.is_sqlite() { statement.replace("BYTEA", "BLOB") } else { statement.into() };
                open.execute(&statement, &[]).await?;
            }
            open.execute("UPDATE chatbot_schema SET version = $1", &[Number(version)]).await?;
        }
        Ok(found)
    });
    migrate.await
}
