import StoreAPI
import Wording

// What rests on a column's type.
extension TableFacts {
  var retypingHazards: [Hazard] { Array([indexed, used, rewrites, conversionsToBytes].joined()) }

  var brokenReferences: [Suspicion] {
    dependents.flatMap { dependent -> [Suspicion] in
      guard let reference = references[dependent.id] else { return [] }
      return dependent.columns.compactMap { table[column: $0] }.flatMap { column in
        ((column.holdsAnyText ? [] : [Hazard.Scope.asText]) + (column.holdsBlobs ? [] : [.asBytes])).map {
          Suspicion(
            where: reference.isBroken,
            .blocker(
              .foreignKey, column.name, $0,
              "must change its type, for which \(dependent.description) has to be re-created, and some rows break it",
              remedy: "change the rows that refer to nothing, or: \(reference.removal)"))
        }
      }
    }
  }

  private var indexed: [Hazard] {
    indexes.flatMap { index in
      index.keyTerms.compactMap { term -> Hazard? in
        guard let column = term.column.flatMap({ table[column: $0] }) else { return nil }
        if index.isUnique && !index.isOnRoot {
          return .blocker(
            .uniqueIndex, column.name, .inPlace, "is under the unique index \(index.name) of one partition alone",
            remedy: Advice(index.removal))
        }
        let hasClassForText = term.hasDefaultClass == true && ["btree", "hash", "brin"].contains(index.method)
        if column.holdsAnyText || hasClassForText || term.classTakesText == true { return nil }
        return .blocker(
          .indexOperatorClass, column.name, .asText, "is in the index \(index.name), which cannot index text",
          remedy: Advice(index.removal))
      }
    }
  }

  private var used: [Hazard] {
    dependents.flatMap { dependent in
      dependent.columns.compactMap { table[column: $0] }.compactMap { hazard(of: dependent, resting: $0) }
    }
  }

  private func hazard(of dependent: Dependent, resting column: TableColumn) -> Hazard? {
    let isDirect = dependent.directColumns?.contains(column.name) == true
    let readsValue = isDirect && (dependent.kind != .trigger || dependent.hasCondition)
    if !column.holdsAnyText {
      if dependent.kind == .other || (readsValue && !column.type.isText) {
        return .blocker(
          .dependentObject, column.name, .asText, "must become text, and \(dependent.description) rests on its type",
          remedy: "drop \(dependent.description), and write it anew for text after the run")
      }
      if !dependent.isOwned { return unowned(dependent, resting: column, .asText) }
      if dependent.isRecursive {
        return .warning(
          .dependentObject, column.name, .asText,
          "must become text, which the recursion in \(dependent.description) may not accept",
          remedy: "`\(command: .run, .dryRun)` tells; if it fails, drop the view and write it anew after the run")
      }
    }
    return readsValue ? .view(column.name, named: dependent.description) : nil
  }

  private func unowned(_ dependent: Dependent, resting column: TableColumn, _ scope: Hazard.Scope) -> Hazard {
    let need = "must become \(scope == .asBytes ? "bytea" : "text"), for which"
    let remedy =
      dependent.kind == .foreignKey
      ? "connect as a member of the role that owns \(dependent.relation ?? "its table"), which needs to see all its "
        + "rows, USAGE on its schema and REFERENCES on \(name)"
      : "connect as a member of the role that owns it, which needs CREATE on its schema and tablespace, and USAGE on "
        + "the schemas that it names"
    guard dependent.isRebuiltByServer else {
      return .blocker(
        .missingPrivilege, column.name, scope, "\(need) \(dependent.description) has to be re-created",
        remedy: Advice(remedy))
    }
    let loss = dependent.kind == .index ? "statistics targets and its partitions' own settings" : "owner and target"
    return .warning(
      .dependentObject, column.name, scope,
      "\(need) Postgres rebuilds \(dependent.description), and this role cannot give it back its \(loss)",
      remedy: Advice(remedy))
  }

  private var rewrites: [Hazard] {
    table.columns.filter { !$0.holdsAnyText && $0.type.needsRewriteToWiden }.map {
      .warning(
        .tableRewrite, $0.name, .asText,
        "is \($0.type.sql) and must become text, which rewrites the table under an exclusive lock",
        remedy: "to avoid the lock, give the field `into: \($0.name)_ciphertext`")
    }
  }

  /// Little that was written for another type takes bytea.
  private var conversionsToBytes: [Hazard] {
    table.columns.filter { !$0.holdsBlobs }.flatMap { column -> [Hazard] in
      let unfit = indexes.filter { index in
        index.keyTerms.contains {
          table.columns(readBy: $0.sql).contains(column.name)
            && ($0.column == nil || $0.collation != nil || $0.hasDefaultClass != true
              || !["btree", "hash"].contains(index.method))
        }
      }
      let resting = dependents.filter { $0.columns.contains(column.name) }
      let isUnfit = { (user: Dependent) in user.kind == .other || user.directColumns?.contains(column.name) == true }
      let users = unfit.map { "the index \($0.name)" } + resting.filter(isUnfit).map(\.description)
      let denied = resting.filter { !isUnfit($0) && !$0.isOwned }.map { unowned($0, resting: column, .asBytes) }
      return users.map {
        .blocker(
          .dependentObject, column.name, .asBytes, "must become bytea, and \($0) rests on its type",
          remedy: "drop \($0)")
      } + denied + [
        .warning(
          .tableRewrite, column.name, .asBytes, "must become bytea, which rewrites the table under an exclusive lock",
          remedy: "to avoid the lock, give the field `into: \(column.name)_ciphertext`")
      ]
    }
  }
}
