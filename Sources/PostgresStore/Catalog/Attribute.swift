import FieldCrypto
import StoreAPI

/// What the catalog says of a column.
struct Attribute: Decodable {
  private static let integers = ["smallint", "integer", "bigint"]
  private static let reals = ["real", "double precision"]

  var name: String
  var declared: String
  var base: String
  /// The type of an array's elements, if commas separate them.
  var element: String?
  var isNullable: Bool
  /// Whether a NOT NULL is in its domain, or in a partition alone.
  var mayRefuseNull: Bool
  /// The name of its NOT NULL, if existing rows were never held to it.
  var unprovenNotNull: String?
  var isGenerated: Bool
  var isIdentity: Bool
  var isInherited: Bool
  /// Its default, or the expression that generates it.
  var expression: String?
  var domainDefault: String?
  /// These three are nil where they are the type's own.
  var collation: String?
  var storage: String?
  var compression: String?
  /// What an amount is in this database, if the column holds money.
  var moneyShape: ValueShape?

  static func all(of table: TableName, _ server: Server) throws -> [Attribute] {
    let query = """
      \(Relation.tree)
      SELECT attname AS name, format_type(atttypid, atttypmod) AS declared, format_type(base.oid, -1) AS base,
        CASE WHEN base.typcategory = 'A' AND base.typdelim = ',' THEN format_type(base.typelem, -1) END AS element,
        NOT attnotnull AS is_nullable, attgenerated <> '' AS is_generated, attidentity <> '' AS is_identity,
        attinhcount > 0 AS is_inherited, pg_get_expr(adbin, adrelid) AS expression,
        pg_get_expr(t.typdefaultbin, 0) AS domain_default,
        t.typnotnull OR (NOT attnotnull AND EXISTS (
          SELECT FROM tree JOIN pg_attribute p ON p.attrelid = tree.oid WHERE p.attname = a.attname AND p.attnotnull)
        ) AS may_refuse_null,
        (SELECT quote_ident(conname) FROM pg_constraint
         WHERE conrelid = attrelid AND contype = 'n' AND NOT convalidated AND conkey = ARRAY[attnum]) AS unproven_not_null,
        CASE WHEN attcollation <> t.typcollation THEN attcollation::regcollation::text END AS collation,
        \(storage("nullif(attstorage, t.typstorage)")) AS storage, \(compression(of: "a")) AS compression
      FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
      LATERAL (
        WITH RECURSIVE under AS (
          SELECT t.oid, t.typbasetype, t.typcategory, t.typdelim, t.typelem
          UNION ALL
          SELECT b.oid, b.typbasetype, b.typcategory, b.typdelim, b.typelem
          FROM under JOIN pg_type b ON b.oid = under.typbasetype)
        SELECT * FROM under WHERE typbasetype = 0) AS base
      WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """
    var attributes = try server.fetch(Attribute.self, Statement(query, table.sql))
    for index in attributes.indices where (attributes[index].element ?? attributes[index].base) == "money" {
      attributes[index].moneyShape = try server.moneyShape()
    }
    return attributes
  }

  /// SQL for the keyword that a storage code stands for.
  static func storage(_ code: String) -> String {
    "CASE \(code) WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END"
  }

  /// Postgres 13 has no such column.
  static func compression(of attribute: String) -> String {
    "CASE to_jsonb(\(attribute)) ->> 'attcompression' WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END"
  }

  var column: TableColumn {
    var type = ColumnType(sql: declared, base: base)
    type.encoding = encoding
    type.collation = collation
    type.storage = storage
    type.compression = compression
    var column = TableColumn(name: name, type: type)
    column.isNullable = isNullable
    column.isGenerated = isGenerated || isIdentity
    column.holdsAnyText = declared == base && type.isText && !["bpchar", "name"].contains(base)
    column.isIdentity = isIdentity
    column.defaultsToEmpty = (expression ?? domainDefault)?.wholeMatch(of: /[(]*''(::[^:']+)*/) != nil
    column.ignoresCase = type.isCaseInsensitive
    column.hasCounter = isIdentity || expression?.hasPrefix("nextval(") == true
    column.holdsBlobs = base == "bytea"
    column.holdsIntegers = Self.integers.contains(base)
    return column
  }

  private var encoding: ValueShape {
    switch (base, element) {
    case (_, "boolean"): .booleanArray
    case (_, let element?): (Self.integers + Self.reals + ["numeric"]).contains(element) ? .numberArray : .textArray
    case ("bytea", _): .blob
    case ("numeric", _): .decimal
    case ("money", _): moneyShape ?? .text
    case ("boolean", _): .boolean
    case ("timestamp without time zone", _): .timestamp
    case ("timestamp with time zone", _): .timestampWithZone
    case ("json", _), ("jsonb", _): .json
    case _ where Self.integers.contains(base): .int
    case _ where Self.reals.contains(base): .real
    default: .text
    }
  }
}
