import FieldCrypto
import Primitives

/// The table through which plaintext returns to the server: its log may record parameters, but never COPY data.
///
/// Rows are deleted by the transaction that added them, so nobody else sees one. A temporary table would not
/// survive a pooler.
struct Staging {
  /// The binary format's signature, then no flags and no extension.
  static let copyHeader = Array("PGCOPY\n".utf8) + [0xFF, 0x0D, 0x0A, 0] + [UInt8](repeating: 0, count: 8)
  private static let prefix = "staging_"
  /// Dead rows slow each batch down, so the table is truncated after this many batches or bytes.
  private static let limits = (batches: 200, bytes: 32 << 20)

  private let table: String
  private var used = (batches: 0, bytes: 0)

  init(on server: Server) throws {
    table = "\(PostgresStore.schema).\(Self.prefix)\(Hex.string(try RandomBytes.draw(6)))"
    try server.run([
      Statement(
        "CREATE UNLOGGED TABLE \(table) (number integer, cells text[]) "
          + "WITH (toast_tuple_target = 8160, autovacuum_enabled = off)"),
      Statement("ALTER TABLE \(table) ALTER COLUMN cells SET STORAGE EXTERNAL"),
    ])
  }

  var reading: String { "staged AS MATERIALIZED (SELECT number, cells FROM \(table))" }

  var emptying: String { "DELETE FROM \(table)" }

  /// `opening` comes first in the same round trip.
  mutating func load(_ arrays: [[UInt8]], after opening: [String], on server: Server) throws {
    var data = Self.copyHeader
    for (number, array) in arrays.enumerated() {
      data.appendBigEndian(Int16(2))
      for word in [4, number, array.count] { data.appendBigEndian(Int32(word)) }
      data += array
    }
    data.appendBigEndian(Int16(-1))
    var script = opening
    used = (used.batches + 1, used.bytes + data.count)
    if used.batches > Self.limits.batches || used.bytes > Self.limits.bytes {
      script.append("TRUNCATE \(table)")
      used = (0, 0)
    }
    try server.connection.copy(
      data, after: (script + ["COPY \(table) FROM STDIN (FORMAT binary)"]).joined(separator: ";"))
  }

  func drop(on server: Server) throws { try server.run("DROP TABLE IF EXISTS \(table)") }

  /// Those that a killed rollback left behind, whose dead rows are plaintext.
  static func dropAll(on server: Server) throws {
    let tables = try server.run(
      """
      SELECT string_agg(oid::regclass::text, ', ') FROM pg_class
      WHERE relnamespace = to_regnamespace('\(PostgresStore.schema)') AND relkind = 'r' AND relpersistence = 'u'
        AND starts_with(relname, '\(prefix)')
      """, under: .catalog)
    if let names = tables.text() { try server.run("DROP TABLE \(names)") }
  }
}
