import MigrationEngine
import Wording

extension Tables {
  /// Values that are on their way to another key, or to plaintext, have no one record that describes them.
  func requireNoRotationOrRollback() throws {
    let isRollingBack = state.tables.contains(where: \.isRollingBack)
    guard isRollingBack || state.key?.isRotating == true else { return }
    throw MigrationError(
      .usage, "a \(isRollingBack ? "rollback" : "rotation") of \(catalog.label) is unfinished",
      hint: "finish it first: repeat the `\(isRollingBack ? "rollback" : "rotate")`, with \(Advice.sameOptions)")
  }
}
