//! The backup file, which is the same for both databases: gzipped lines of JSON. The first is a [`Header`], and each
//! other is a row, as an array. Every later format keeps the gzip, and the header's `format` and `version`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::pin::pin;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use futures_util::{TryStreamExt, stream};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::engine::Transaction;
use super::location::Place;
use super::schema::{self, Table};
use super::transfer::{Copied, Filling};
use super::{Location, Value, now, postgres, sqlite};

const FORMAT: &str = "warpschool-backup";
const VERSION: u32 = 1;
/// Far more than any row takes.
const MAX_LINE_BYTES: u64 = 256 << 20;
const NO_BACKUP: &str = "it is no backup of Warpschool, or is damaged or cut short";

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    release: String,
    created_at: i64,
    /// The number of the last migration.
    schema: i64,
    /// In the order of their rows.
    tables: Vec<Contents>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    name: String,
    columns: Vec<String>,
    rows: i64,
}

/// The file appears only once it is whole, for its owner's eyes alone, and replaces none.
pub async fn back_up(location: &Location, path: &Path) -> Result<Copied> {
    let failure = || format!("cannot write {}", path.display());
    ensure!(path.symlink_metadata().is_err(), "{} exists already. Name a new file", path.display());
    location.expect_installation().await?;
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let part =
        tempfile::Builder::new().prefix(".warpschool-backup-").tempfile_in(folder).with_context(failure)?;
    let writing = async {
        let mut snapshot = match location.place()? {
            Place::Folder(folder) => sqlite::snapshot(&folder).await?,
            Place::Postgres(options) => postgres::snapshot(&options).await?,
        };
        write(&mut snapshot, part.as_file()).await
    };
    let copied = writing.await.with_context(|| format!("cannot back up {location} to {}", path.display()))?;
    part.persist_noclobber(path).with_context(failure)?;
    File::open(folder)?.sync_all()?;
    Ok(copied)
}

async fn write(snapshot: &mut Transaction, file: &File) -> Result<Copied> {
    let (schema, mut copied) = (schema::version(snapshot).await?, Copied::default());
    let (tables, mut contents) = (schema::tables(schema).await?, Vec::new());
    for table in &tables {
        let rows = table.count(snapshot).await?;
        contents.push(Contents { name: table.name.clone(), columns: table.columns.clone(), rows });
        copied.add_table(rows);
    }
    let header = Header {
        format: FORMAT.into(),
        version: VERSION,
        release: env!("CARGO_PKG_VERSION").into(),
        created_at: now(),
        schema,
        tables: contents,
    };
    let mut lines = BufWriter::with_capacity(64 << 10, GzEncoder::new(file, Compression::new(3)));
    write_line(&mut lines, &header)?;
    for (table, Contents { name, rows: count, .. }) in tables.iter().zip(&header.tables) {
        let (mut rows, mut written) = (pin!(table.rows(snapshot)), 0);
        while let Some(row) = rows.try_next().await? {
            write_line(&mut lines, &row.into_iter().map(Value::into_json).collect::<Vec<_>>())?;
            written += 1;
        }
        ensure!(written == *count, "the table {name} is damaged: it counts {count} rows, and gave {written}");
    }
    lines.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.sync_all()?;
    Ok(copied)
}

fn write_line(lines: &mut impl Write, line: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *lines, line)?;
    Ok(lines.write_all(b"\n")?)
}

/// Fills an empty database, and brings it up to date.
pub async fn restore(location: &Location, path: &Path) -> Result<Copied> {
    let place = location.place()?;
    let (header, mut lines) = open(path).with_context(|| format!("cannot restore {}", path.display()))?;
    let restoring = async {
        let mut missing = schema::tables(header.schema).await?;
        let mut filling = Filling::begin(place, header.schema).await?;
        for Contents { name, columns, rows: count } in header.tables {
            let table = missing.iter().position(|table| table.name == name && table.columns == columns);
            let table =
                missing.remove(table.with_context(|| format!("the backup's table {name} is unknown"))?);
            let damaged = || format!("the backup's table {name} is damaged or cut short");
            let rows = (0..count).map(|_| lines.row(&table).with_context(damaged));
            filling.fill(&table, count, stream::iter(rows)).await?;
        }
        ensure!(missing.is_empty() && lines.0.fill_buf()?.is_empty(), "the backup differs from its header");
        filling.finish().await
    };
    restoring.await.with_context(|| format!("cannot restore into {location}"))
}

fn open(path: &Path) -> Result<(Header, Lines)> {
    let mut file = File::open(path)?;
    // Its checksum is at its end, and damage should be found before anything is touched.
    io::copy(&mut MultiGzDecoder::new(&file), &mut io::sink()).context(NO_BACKUP)?;
    file.rewind()?;
    let mut lines = Lines(BufReader::new(MultiGzDecoder::new(file)));
    let header: serde_json::Value = lines.read().context(NO_BACKUP)?;
    ensure!(header["format"] == FORMAT, NO_BACKUP);
    ensure!(header["version"].as_u64() <= Some(VERSION.into()), schema::NEWER);
    let header: Header = serde_json::from_value(header).context(NO_BACKUP)?;
    ensure!(header.schema <= schema::LATEST, schema::NEWER);
    ensure!(header.schema > 0, NO_BACKUP);
    Ok((header, lines))
}

struct Lines(BufReader<MultiGzDecoder<File>>);

impl Lines {
    fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = Vec::new();
        (&mut self.0).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        Ok(serde_json::from_slice(&line)?)
    }

    fn row(&mut self, table: &Table) -> Result<Vec<Value>> {
        let cells: Vec<serde_json::Value> = self.read()?;
        ensure!(cells.len() == table.nulls.len(), "a row has {} columns", cells.len());
        table.nulls.iter().zip(cells).map(|(null, cell)| null.like(cell)).collect()
    }
}
