import StoreAPI

/// A publication that takes only some columns or some rows of a table, or of one of its partitions.
struct Publication: Decodable, ColumnList {
  var publication: String
  var table: String
  /// Empty if it takes them all.
  var columns: [String]
  var filter: String?

  static func all(of table: TableName, _ server: Server) throws -> [Publication] {
    guard server.version >= 15 else { return [] }
    let query = """
      \(Relation.tree)
      SELECT quote_ident(pubname) AS publication, prrelid::regclass::text AS table, pg_get_expr(prqual, prrelid) AS filter,
        ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = prrelid AND attnum = ANY (prattrs) ORDER BY attnum)
          AS columns
      FROM tree JOIN pg_publication_rel ON prrelid = tree.oid JOIN pg_publication p ON p.oid = prpubid
      WHERE num_nonnulls(prattrs, prqual) > 0 ORDER BY 1, 2
      """
    return try server.fetch(Publication.self, Statement(query, table.sql))
  }

  var removal: String { "ALTER PUBLICATION \(publication) DROP TABLE \(table)" }

  /// SET TABLE would drop the publication's other tables. In one transaction, no change goes unpublished.
  func remedy(adding names: [String], binary: Set<String>, to catalog: TableCatalog) -> String {
    let additions = names.filter { catalog[column: $0] == nil }.map {
      "ALTER TABLE \(catalog.name.sql) ADD COLUMN IF NOT EXISTS \(SQLText.quote($0)) \(binary.contains($0) ? "bytea" : "text")"
    }
    let list = (columns + names).map(SQLText.quote).joined(separator: ", ")
    let listing =
      "ALTER PUBLICATION \(publication) ADD TABLE \(table) (\(list))\(filter.map { " WHERE (\($0))" } ?? "")"
    return (["BEGIN"] + additions + [removal, listing, "COMMIT"]).joined(separator: "; ")
  }
}

extension TableFacts {
  var rowFilters: [Hazard] {
    publications.flatMap { publication in
      Hazard.rowFilter(
        .twinNotPublished, "the row filter of the publication \(publication.publication)",
        uses: reader.uses(byCondition: SQLText.tokens(of: publication.filter ?? ""), on: table.name),
        removal: publication.removal)
    }
  }
}
