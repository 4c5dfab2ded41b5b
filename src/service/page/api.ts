import { useEffect, useState } from 'preact/hooks';

const TOKEN = 'fraudlens-token';

/** The token lives as long as the tab. No cookie is set, so another site cannot act in the analyst's name. */
export const session = {
  token: () => sessionStorage.getItem(TOKEN),
  begin: (token: string) => sessionStorage.setItem(TOKEN, token),
  end() {
    sessionStorage.removeItem(TOKEN);
    dispatchEvent(new Event('signed-out'));
  },
};

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Paths are relative, so that the page also works under a proxy's prefix. */
export async function call<Result>(path: string, body?: unknown): Promise<Result> {
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${session.token()}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const result = await response.json();
  if (response.ok) return result;
  if (response.status === 401) session.end();
  throw new ApiError(response.status, result.error);
}

/** Fetches `path` whenever it or `version` changes. A late answer to an earlier question is dropped. */
export function useFetched<Result>(path: string, version = 0): { data?: Result; error?: string } {
  const [state, setState] = useState<{ path?: string; data?: Result; error?: string }>({});
  useEffect(() => {
    let isCurrent = true;
    call<Result>(path).then(
      (data) => isCurrent && setState({ path, data }),
      (error: Error) => isCurrent && setState({ path, error: error.message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [path, version]);
  return state.path === path ? state : {};
}
