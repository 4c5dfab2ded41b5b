import type { readAudit } from '../store/audit.js';
import { useFetched } from './api.js';
import { Pending } from './pending.js';
import { when } from './wording.js';

export function AuditView() {
  const { data, error } = useFetched<Awaited<ReturnType<typeof readAudit>>>('v1/audit?limit=200');
  if (!data) return <Pending error={error} />;
  return (
    <main>
      <section class="card">
        <h3>Who did what</h3>
        <table class="audit">
          <thead>
            <tr>
              <th>Time (UTC)</th>
              <th>Who</th>
              <th>What</th>
              <th>About</th>
            </tr>
          </thead>
          <tbody>
            {data.map(({ sequence, at, actor, action, reference }) => (
              <tr key={sequence}>
                <td>{when(at)}</td>
                <td>{actor}</td>
                <td>{action}</td>
                <td>{reference}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </main>
  );
}
