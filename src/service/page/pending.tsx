/** Stands in for a view whose data has not come, or will not. */
export function Pending({ error }: { error: string | undefined }) {
  return <main class={error ? 'problem' : 'quiet'}>{error ?? 'Loading...'}</main>;
}
