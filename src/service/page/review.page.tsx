import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Holder } from '../store/tokens.js';
import { call, session } from './api.js';
import { AuditView } from './audit-view.js';
import { OverviewView } from './overview-view.js';
import { QueueView } from './queue-view.js';

const VIEWS = { Queue: QueueView, Overview: OverviewView, Log: AuditView };

function SignIn({ onToken, problem }: { onToken(token: string): void; problem: string }) {
  const [token, setToken] = useState('');
  return (
    <form
      class="card sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        onToken(token.trim());
      }}
    >
      <h1>fraudlens review</h1>
      <label for="token">Your token</label>
      <input
        id="token"
        type="password"
        autocomplete="current-password"
        required
        ref={(input) => input?.focus()}
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <button type="submit" class="primary">
        Sign in
      </button>
      {problem && (
        <p role="alert" class="problem">
          {problem}
        </p>
      )}
      <p class="quiet">
        An admin makes one with <code>fraudlens token create</code>.
      </p>
    </form>
  );
}

function ReviewPage() {
  const [holder, setHolder] = useState<Holder>();
  const [problem, setProblem] = useState('');
  const [view, setView] = useState<keyof typeof VIEWS>('Queue');

  function signIn(token: string): void {
    session.begin(token);
    setProblem('');
    call<Holder>('v1/session').then(setHolder, (error: Error) => {
      session.end();
      setProblem(error.message);
    });
  }

  useEffect(() => {
    addEventListener('signed-out', () => setHolder(undefined));
    const token = session.token();
    if (token) signIn(token);
  }, []);

  if (!holder) return <SignIn onToken={signIn} problem={problem} />;
  const View = VIEWS[view];
  return (
    <>
      <header>
        <h1>fraudlens</h1>
        <nav>
          {(Object.keys(VIEWS) as (keyof typeof VIEWS)[]).map((name) => (
            <button type="button" key={name} aria-current={name === view} onClick={() => setView(name)}>
              {name}
            </button>
          ))}
        </nav>
        <span class="quiet holder">{holder.name}</span>
        <button type="button" onClick={session.end}>
          Sign out
        </button>
      </header>
      <View />
    </>
  );
}

render(<ReviewPage />, document.body.appendChild(document.createElement('div')));
