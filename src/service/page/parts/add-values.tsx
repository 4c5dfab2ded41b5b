import { useState } from 'preact/hooks';
import { countOf } from '../../../core/wording.js';
import { address, go, withQuery } from '../address.js';
import { call, type Failure } from '../api.js';
import { refreshAfter } from '../fetching.js';
import { save, tell } from '../saving.js';
import { fieldsOf } from './forms.js';
import { Card } from './layout.js';
import { ItemFields, itemsPath } from './list-items.js';

/** What was typed stays until it is stored, with any refusal beside it. Adding a value twice does no harm. */
export function AddValues({ list }: { list?: string }) {
  const [failure, setFailure] = useState<Failure>();
  const [isSending, setSending] = useState(false);
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const { name, values, note, expires } = fieldsOf(form);
    const lines = values.split('\n').filter((line) => line.trim());
    const items = lines.map((value) => ({ value, note: note || undefined, expires: expires || undefined }));
    const counted = countOf(items.length, 'value');
    async function send() {
      const stored = await call<{ list: string }>(itemsPath(name.trim()), items);
      if (form.isConnected) go(withQuery('#/lists', { name: stored.list }), { replace: true });
      return { text: `Put ${counted} on ${stored.list}.` };
    }
    setSending(true);
    setFailure(undefined);
    try {
      tell({ kind: 'done', ...(await send()) });
      form.reset();
    } catch (error) {
      // Once the analyst has gone on to another screen, only a notice can say what became of the values.
      if (form.isConnected) setFailure(error as Failure);
      else void save({ what: `${counted} for ${name}`, link: '#/lists', send });
    }
    setSending(false);
    refreshAfter('change');
  }
  return (
    <Card title="Add values">
      <form class="stack" onSubmit={submit}>
        <label>
          List (a new name makes a new one)
          <input key={address.get().query.name} name="name" required defaultValue={list} autocomplete="off" />
        </label>
        <label>
          Values, one a line
          <textarea name="values" required readOnly={isSending} rows={3} spellcheck={false} autocomplete="off" />
        </label>
        <ItemFields />
        {failure && (
          <p class="problem" role="alert">
            {failure.message}{' '}
            {failure.isRefusal ? failure.details.hint : 'They may have been added. It is safe to add them again.'}
          </p>
        )}
        <button type="submit" class="primary" disabled={isSending}>
          {isSending ? 'Adding…' : 'Add'}
        </button>
      </form>
    </Card>
  );
}
