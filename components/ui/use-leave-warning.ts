'use client';

import { useEffect } from 'react';

const LEAVING = 'viewkeeper:leaving';

/** For code that navigates by itself. False if the page has unsaved changes and the user chose to stay. */
export function confirmLeaving(): boolean {
  return window.dispatchEvent(new Event(LEAVING, { cancelable: true }));
}

/** Asks before a link, the Back button, a reload or `confirmLeaving` takes the user to another page. */
export function useLeaveWarning(isUnsaved: boolean): void {
  useEffect(() => {
    if (!isUnsaved) return;
    const listening = new AbortController();
    const { signal } = listening;
    const { origin, pathname } = window.location;
    const ask = (event: Event): void => {
      if (window.confirm('Leave this page? Your changes are not saved.')) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };

    window.addEventListener(LEAVING, ask, { signal });
    window.addEventListener('beforeunload', (event) => event.preventDefault(), { signal });
    // Next's links and history keep the document, so they fire no beforeunload.
    window.addEventListener(
      'click',
      (event) => {
        const link = event.target instanceof Element ? event.target.closest('a') : null;
        const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || link?.target === '_blank';
        if (!link || opensElsewhere || link.hasAttribute('download')) return;
        if (link.origin === origin && link.pathname !== pathname) ask(event);
      },
      { signal, capture: true },
    );
    if ('navigation' in window) {
      window.navigation.addEventListener(
        'navigate',
        (event) => {
          const { sameDocument, url } = event.destination;
          const isBack = event.navigationType === 'traverse' && event.cancelable && sameDocument;
          if (isBack && new URL(url).pathname !== pathname) ask(event);
        },
        { signal },
      );
    }
    return () => listening.abort();
  }, [isUnsaved]);
}
