// Ranks the accounts that need a closer look.
//   scripts/run examples/risky.js --data examples/accounts.json
(accounts) => {
  const reasonsFor = (account) =>
    [
      account.balance > account.creditLimit && "over its credit limit",
      account.daysOverdue > 30 && `${account.daysOverdue} days overdue`,
      !account.verified && "not verified",
    ].filter(Boolean);

  const risky = accounts
    .map((account) => ({ id: account.id, name: account.name, reasons: reasonsFor(account) }))
    .filter(({ reasons }) => reasons.length > 0)
    .sort((a, b) => b.reasons.length - a.reasons.length);

  console.log(`${risky.length} of ${accounts.length} accounts are risky`);
  return risky;
}
