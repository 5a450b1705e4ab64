import StoreAPI
import Wording

// What stands in the way of writing to the table or altering it, whichever its fields.
extension TableFacts {
  func tableHazards(_ mayActAsReplica: () throws -> Bool) rethrows -> [Hazard] {
    Array([shape, inheritance, privileges, rowSecurity, publication, try triggers(mayActAsReplica)].joined())
  }

  private var shape: [Hazard] {
    var hazards: [Hazard] = []
    func refuse(_ code: Finding.Code, _ scope: Hazard.Scope, _ predicate: String, _ remedy: String) {
      hazards.append(.blocker(code, nil, scope, predicate, remedy: Advice(remedy)))
    }
    if let root = relation.root { refuse(.unsupportedTable, .alteration, "is a partition", "list \(root) instead") }
    if relation.hasForeignPartition {
      refuse(.unsupportedTable, .always, "has a partition on another server", "detach it, and encrypt it there")
    }
    if relation.isTyped { refuse(.unsupportedTable, .alteration, "is a typed table", "ALTER TABLE \(name) NOT OF") }
    for user in relation.rowTypeUsers ?? [] {
      refuse(.dependentObject, .alteration, "is the type of \(user)", "give that column a type of its own")
    }
    return hazards
  }

  private var inheritance: [Hazard] {
    let inherited = attributes.filter { $0.isInherited && relation.root == nil && !$0.column.holdsAnyText }
    return (relation.heirs ?? []).map {
      .blocker(
        .inheritance, nil, .always, "is inherited by \($0), whose rows its key does not cover",
        remedy: "ALTER TABLE \($0) NO INHERIT \(name)")
    }
      + inherited.map {
        .blocker(
          .inheritance, $0.name, .asText, "is inherited, so its type cannot change",
          remedy: "detach the table from its parent with ALTER TABLE \(name) NO INHERIT")
      }
  }

  private var ownership: String { "connect as \(relation.owner), or: GRANT \(relation.owner) TO \(relation.role)" }

  private var privileges: [Hazard] {
    let access = Hazard.blocker(
      .missingPrivilege, nil, .always, "may not be read and updated by \(relation.role)",
      remedy: "GRANT SELECT, UPDATE ON \(name) TO \(relation.role)")
    let alteration = Hazard.blocker(
      .missingPrivilege, nil, .alteration, "has to be altered, which only its owner may do", remedy: Advice(ownership))
    let creation = Hazard.blocker(
      .missingPrivilege, nil, .addedIndex, "needs an index, which \(relation.role) may not create in its schema",
      remedy: "GRANT CREATE ON SCHEMA \(relation.schema) TO \(relation.role)")
    return (relation.mayWrite ? [] : [access]) + (relation.isOwned ? [] : [alteration])
      + (relation.mayCreateIndex || !relation.isOwned ? [] : [creation])
  }

  private var rowSecurity: [Hazard] {
    guard relation.hidesRows else { return [] }
    return [
      .blocker(
        .rowLevelSecurity, nil, .always, "has row-level security, which may hide rows from \(relation.role)",
        remedy: relation.isOwned
          ? "for the length of the run: ALTER TABLE \(name) NO FORCE ROW LEVEL SECURITY"
          : "ALTER ROLE \(relation.role) BYPASSRLS")
    ]
  }

  private var publication: [Hazard] {
    guard let published = relation.published else { return [] }
    let identities = published.filter { $0.isFullIdentity || !$0.hasIdentity }.map {
      Hazard.blocker(
        .replicaIdentity, nil, .always,
        $0.isFullIdentity
          ? "is published with REPLICA IDENTITY FULL, which would stream the old plaintext"
          : "is published with no replica identity, so it cannot be updated",
        remedy: "give it a primary key if it has none, and: ALTER TABLE \($0.name) REPLICA IDENTITY DEFAULT")
    }
    let subscribers = Hazard.warning(
      .replicaIdentity, nil, .alteration, "is published, and changes of schema do not reach its subscribers",
      remedy: "make the plan's schema changes on each subscriber first")
    return identities + [subscribers]
  }

  private func triggers(_ mayActAsReplica: () throws -> Bool) rethrows -> [Hazard] {
    let live = reactions.filter(\.firesOnUpdate)
    guard !live.isEmpty else { return [] }
    let suppression = try Suppression(of: reactions, on: table.name, mayActAsReplica: mayActAsReplica)
    var hazards = [Hazard.triggers(live.map(\.name).uniqued())]
    guard suppression.locksTable else { return hazards }
    let predicate = "has triggers or rules that each batch must disable by name"
    hazards.append(
      relation.isOwned
        ? .warning(
          .triggersSuppressed, nil, .always, "\(predicate), which holds up other writers until the batch commits",
          remedy: "a role that may set session_replication_role avoids that, except for ALWAYS and REPLICA triggers")
        : .blocker(
          .missingPrivilege, nil, .always, "\(predicate), which only its owner may do", remedy: Advice(ownership)))
    return hazards
  }
}
