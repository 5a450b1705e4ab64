import FieldCrypto
import MigrationEngine
import Wording

/// Keeps out what an export has of owners who were erased here under a key that the export does not have.
///
/// An export that knows of an erasure was made after it, and what it has of that owner is new. Its own erasures come
/// last, so suspects are only noted until its end.
final class ErasedOwners {
  /// The erasures that the export has not accounted for so far.
  private var unexplained: [KeyID: Erasure]
  private let keys: [String: [KeyID]]
  /// Nil without the main key, under which owners are marked.
  private let marks: BlindIndex?
  /// For each erasure, the first thing found of its owner.
  private var suspects: [KeyID: String] = [:]
  /// The first key that the database lacks.
  private var newKey: String?
  /// The first plaintext of an owner who has no key in the export: any at all, and any that a run would have sealed.
  private var keylessPlaintext: String?
  private var duePlaintext: String?

  init(_ erasures: [Erasure], keyring: (any Keyring)?) throws {
    unexplained = Dictionary(erasures.map { ($0.id, $0) }) { first, _ in first }
    keys = Dictionary(grouping: erasures) { $0.ownerMark ?? "" }.mapValues { $0.map(\.id) }
    marks = try keyring.map(Erasure.ownerMarks)
  }

  func explain(_ id: KeyID) { unexplained[id] = nil }

  func noteNewKey(of owner: OwnerID) throws {
    let finding = "the export has a key of owner \(owner)"
    if newKey == nil { newKey = finding }
    try suspect(owner) { finding }
  }

  /// `isKeyless` says that the owner has no key in the export.
  func notePlaintext(of owner: OwnerID, isKeyless: Bool, isDue: Bool, finding: () -> String) throws {
    if unexplained.isEmpty { return }
    try suspect(owner, finding)
    if isKeyless && keylessPlaintext == nil { keylessPlaintext = finding() }
    if isKeyless && isDue && duePlaintext == nil { duePlaintext = finding() }
  }

  func finish() throws {
    if let finding = suspects.filter({ unexplained[$0.key] != nil }).values.min() {
      throw Self.refusal("\(finding), who was erased here")
    }
    let isAnyones = unexplained.values.contains { $0.ownerMark == nil || marks == nil }
    if let finding = isAnyones ? keylessPlaintext : duePlaintext, !unexplained.isEmpty {
      throw Self.refusal("\(finding), who has no key in it, and may be one whose key was destroyed here since")
    }
    if let newKey, marks == nil, unexplained.values.contains(where: { $0.ownerMark != nil }) {
      throw MigrationError(
        .usage, "\(newKey), and only the main key can tell whether that owner was erased here",
        hint: "give this database's main key too; nothing was changed")
    }
  }

  static func refusal(_ message: String) -> MigrationError {
    MigrationError(
      .failed, message,
      hint: "an import does not undo an erasure; load the file into another database, "
        + "delete that owner's rows and key there, `run`, and export that")
  }

  private func suspect(_ owner: OwnerID, _ finding: () -> String) throws {
    guard let marks, !unexplained.isEmpty else { return }
    for id in keys[try Erasure.mark(of: owner, by: marks)] ?? [] where suspects[id] == nil { suspects[id] = finding() }
  }
}
