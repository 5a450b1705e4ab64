version: 1
key_per_tier: true
pad: false
tables:
  libraries:
    fields:
      rails: {format: rails, digest: sha256}
      searched: {format: rails, digest: sha256, deterministic: true}
      lockbox: {format: lockbox}
      fernet: {format: fernet}
      laravel: {format: laravel}
      prisma: {format: prisma}
      tink: {format: tink}
      nostr: {format: nip44}
  trips: {record: {into: sealed}, fields: [title, {goal: {as: goalCents}}]}
  visits:
    fields:
      email: {lookup: {normalize: [casefold]}}
      town: {sensitivity: medium, empty: keep}
      code: {checks: drop}
