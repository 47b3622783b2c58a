import { useEffect, useRef, type RefObject } from 'react';

/** For a callback that may outlive its component, as that of a mutation does. */
export function useMounted(): RefObject<boolean> {
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => void (isMounted.current = false);
  }, []);
  return isMounted;
}
