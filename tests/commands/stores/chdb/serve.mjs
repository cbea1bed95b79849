// Usage: serve.mjs PACKAGES COMMAND...
//
// Runs the command with PERFHOST_CHDB_PORT set to a port on which chdb answers. That is today's
// ClickHouse as a library, so this stands in for as much of its HTTP interface as a store uses.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const [packages, program, ...words] = process.argv.slice(2);
const { Session } = createRequire(resolve(packages, "package.json"))("chdb");
const folder = mkdtempSync(join(tmpdir(), "chdb-"));
const configuration = join(folder, "config.xml");
const input = join(folder, "input");

// The library takes binary rows only from a file.
function reading(rows, insert) {
  writeFileSync(input, rows);
  return insert.replace(" FORMAT ", ` FROM INFILE '${input}' FORMAT `);
}

async function execute(request, body, undo) {
  const parameters = Object.fromEntries(new URL(request.url, "http://host").searchParams);
  const { query, database, wanted_structure, wanted_format, ...settings } = parameters;
  delete settings.wait_end_of_query;
  const names = Object.keys(settings);
  if (names.length > 0) {
    session.query(`SET ${names.map((name) => `${name} = '${settings[name]}'`).join(", ")}`);
    undo.push(`SET ${names.map((name) => `${name} = DEFAULT`).join(", ")}`);
  }
  if (database) {
    session.query(`USE ${database}`);
    undo.push("USE default");
  }
  let statement = query ?? body.toString();
  if (wanted_structure) {
    const form = await new Response(body, { headers: request.headers }).formData();
    const rows = Buffer.from(await form.get("wanted").arrayBuffer());
    session.query(`CREATE TEMPORARY TABLE wanted (${wanted_structure})`);
    undo.push("DROP TEMPORARY TABLE wanted");
    session.query(reading(rows, `INSERT INTO wanted FORMAT ${wanted_format}`));
  } else if (query) {
    statement = reading(gunzipSync(body), query);
  }
  return (await session.queryAsync(statement, { format: "TabSeparated" })).bytes();
}

async function answer(request, response) {
  const undo = [];
  try {
    response.end(await execute(request, await buffer(request), undo));
  } catch (error) {
    response.writeHead(500).end(error.message);
  } finally {
    for (const statement of undo) session.query(statement);
  }
}

// The requests share one session, so they take turns.
let latest = Promise.resolve();
const server = createServer((request, response) => {
  latest = latest.then(() => answer(request, response));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = server.address();

// A shard with the server's own port is the server itself, and is asked without a connection.
writeFileSync(
  configuration,
  `<clickhouse>
    <tcp_port>${port}</tcp_port>
    <timezone>Asia/Kolkata</timezone>
    <remote_servers><fleet><shard>
      <replica><host>127.0.0.1</host><port>${port}</port></replica>
    </shard></fleet></remote_servers>
  </clickhouse>`,
);
const session = new Session(join(folder, "data"), {
  connectionArgs: [`--config-file=${configuration}`],
});
console.log(`ClickHouse ${session.query("SELECT version()", "TabSeparated").trim()}`);
const env = { ...process.env, PERFHOST_CHDB_PORT: port };
const [status] = await once(spawn(program, words, { env, stdio: "inherit" }), "exit");
session.close();
rmSync(folder, { recursive: true });
process.exit(status ?? 1);
